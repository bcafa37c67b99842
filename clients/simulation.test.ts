import { readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as realSleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { scratch } from '../testing/cli.ts';
import { electionScenario } from '../testing/scenario.ts';
import { election } from '../workloads/election/workload.ts';
import { runWorkload } from '../runner/testing/runs.ts';

/** Runs our own elector as a user's function, with the methods that `change(context, sound)` answers in their place. */
function runChanged(change, ...faults) {
  async function adapter(context) {
    const sound = await election.clients.elector(context);
    return { ...sound, ...(await change(context, sound)) };
  }
  const scenario = electionScenario({ clients: 3, duration: '5s', faults });
  return runWorkload(election, { backend: 'memory', adapter, scenario });
}

const strike = (fault) => ({ fault, on: 'c0', after: '1s', hold: '1s' });

const eventsOf = (dir) =>
  readFileSync(join(dir, 'history.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const windowsOf = (events, fault) =>
  events
    .filter(({ f, value }) => f === 'start' && value.fault === fault)
    .map(({ time, value }) => ({
      from: time / 1e6,
      to: events.find((stop) => stop.f === 'stop' && stop.value.id === value.id).time / 1e6,
      victims: value.targets.length,
    }));

test('a pause freezes the background work of an elector, and a crash ends it and its open calls', async () => {
  const lives = [];
  async function tick({ clock }, times) {
    for (;;) times.push(await clock.sleep(10).then(clock.now));
  }
  const { dir } = await runChanged(
    (context) => void tick(context, (lives[lives.length] = [])),
    strike('client-pause'),
    strike('client-crash'),
  );
  const events = eventsOf(dir);
  const [[pause], crashes] = [windowsOf(events, 'client-pause'), windowsOf(events, 'client-crash')];
  const ranIn = ({ from, to }) => lives.filter((times) => times.some((time) => time > from && time < to)).length;
  expect(ranIn(pause)).toBe(3 - pause.victims);
  expect(ranIn(crashes[0])).toBe(3 - crashes[0].victims);
  const restarts = crashes.reduce((sum, { victims }) => sum + victims, 0);
  // One more was started beforehand, to see its methods.
  expect(lives).toHaveLength(1 + 3 + restarts);
  expect(events.filter(({ type }) => type === 'invoke')).toHaveLength(
    events.filter(({ type, process }) => type !== 'invoke' && process !== 'nemesis').length,
  );
});

test('a restart that fails is tried again, and one that never succeeds is a malfunction', async () => {
  async function failing(times) {
    let starts = 0;
    const change = () => (++starts > 4 && starts <= 4 + times ? Promise.reject(new Error('no route')) : {});
    return (await runChanged(change, strike('client-crash'))).record.reasons.join();
  }
  expect(await failing(3)).not.toContain('no route');
  expect(await failing(Infinity)).toContain('the adapter could not start: no route');
});

test('clock-jump moves wallTime and leaves now alone', async () => {
  const offsets = new Set();
  const change = ({ clock }, sound) => ({
    leads: (...args) => (offsets.add(Math.round(clock.wallTime() - clock.now())), sound.leads(...args)),
  });
  const { record } = await runChanged(change, strike('clock-jump'));
  expect(record.landed['clock-jump']).toBeGreaterThan(0);
  expect(offsets.size).toBeGreaterThan(1);
});

test.for([
  ['read the real clock, with Date.now()', () => Date.now()],
  ['read the real clock, with new Date()', () => new Date()],
  ['read the real clock, with performance.now()', () => performance.now()],
  ['read the real clock, with process.hrtime.bigint()', () => process.hrtime.bigint()],
  ['set a timer on the real clock', () => realSleep(1)],
  ['set a timer on the real clock', () => AbortSignal.timeout(1)],
  ['opened a socket', () => connect({ path: join(scratch(), 'absent') }).on('error', () => {})],
  ['waited for a file', () => readFile(import.meta.filename)],
])('an elector is told that it %s', async ([message, reach]) => {
  const { now } = Date;
  const { record } = await runChanged(() => ({ leads: async () => (await reach(), true) }));
  expect(record.verdict).toBe('inconclusive');
  expect(record.reasons[0]).toContain(message);
  expect(Date.now).toBe(now);
});

test('one that sets a real timer while it starts cannot run', async () => {
  await expect(runChanged(() => realSleep(1))).rejects.toThrow('set a timer on the real clock during its start-up');
});

test('one that never uses its store cannot pass', async () => {
  const alone = { campaign: async () => ({}), leads: () => true, resign: async () => {} };
  const { record } = await runChanged(() => alone);
  expect(record.reasons[0]).toContain('never sent anything');
});
