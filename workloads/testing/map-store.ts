import fc from 'fast-check';
import { check } from '../../checker/check.ts';
import { historyOf } from '../../checker/history/pairing.ts';
import { Pause } from '../../clients/pause.ts';
import { virtualTime } from '../../cluster/clock.ts';
import { RecordedClient } from '../../runner/run/recording/client.ts';
import { Recorder } from '../../runner/run/recording/recorder.ts';

/** A sound store on one Map, a millisecond away. */
function mapStore(clock) {
  const values = new Map();
  const watches = new Set();
  const set = (key, value) => {
    if (value === null) values.delete(key);
    else values.set(key, value);
    for (const { prefix, listener } of watches) if (key.startsWith(prefix)) listener(key, value);
    return true;
  };
  const swap = (key, expected, next) => (values.get(key) ?? null) === expected && set(key, next);
  const methods = {
    get: (key) => values.get(key) ?? null,
    put: (key, value) => void set(key, value),
    putIfAbsent: (key, value) => swap(key, null, value),
    tryAcquire: swap,
    delete: (key) => values.has(key) && set(key, null),
    getWithPrefix: (prefix) => new Map([...values].filter(([key]) => key.startsWith(prefix))),
    watch(prefix, listener) {
      const watch = { prefix, listener };
      watches.add(watch);
      return () => watches.delete(watch);
    },
  };
  const distant = Object.entries(methods).map(([name, method]) => [
    name,
    (...args) => clock.sleep(1).then(() => method(...args)),
  ]);
  return { store: Object.fromEntries(distant), watches };
}

/**
 * Runs a workload in virtual time, without faults. `flaw(store, clock)` is called once for each client, and gives the
 * methods that replace those of a sound store.
 */
export async function runOnMap(workload, flaw = () => ({}), { clients = 3, durationMs = 3000 } = {}) {
  const time = virtualTime();
  const { clock } = time;
  const lines = [];
  const recorder = new Recorder(clock, (line) => lines.push(line));
  const recording = { recorder, clock, clients, patienceMs: 4000, scrub: (message) => message };
  const { store, watches } = mapStore(clock);
  const healed = new AbortController();
  clock.after(durationMs, () => healed.abort());
  const context = {
    clients: Array.from(
      { length: clients },
      (_, id) => new RecordedClient({ id, held: new Pause() }, { ...store, ...flaw(store, clock) }, recording),
    ),
    clock,
    recoveryMs: 2000,
    healed: healed.signal,
    stopNow: new AbortController().signal,
  };
  const options = workload.options.parse({});
  const [steps] = fc.sample(workload.plan(clients, options), { seed: 1, numRuns: 1, unbiased: true });
  await time.drive(workload.run(steps, context, options));
  const judgement = await check(historyOf(lines.map((line) => JSON.parse(line))), workload.judge);
  const having = (status) => judgement.guarantees.filter((result) => result.status === status).map(({ name }) => name);
  const anomalies = [...new Set(judgement.violations.map(({ guarantee, anomaly }) => `${guarantee}: ${anomaly}`))];
  return { ...judgement, having, anomalies, lines, watches, elapsedMs: clock.now() };
}
