import { setMaxListeners } from 'node:events';
import type { RunContext, Testbed } from '../../cluster/testbed.ts';
import { touchOnlyServers } from '../../nemesis/choose.ts';
import type { Clock } from '../../nemesis/clock.ts';
import { type Mark, play } from '../../nemesis/nemesis.ts';
import { type Clients, connectClients, type RunConnections } from './connections.ts';
import { controlOf } from './recording/control.ts';
import { type PlannedRun, RecordedRun } from './recording/run.ts';
import type { Perform } from './run-plan.ts';

/** How long the final round may take once the user has interrupted the run. */
const graceMs = 3000;
const progressEveryMs = 200;

/** A controller on whose signal any number of clients may sleep. */
function sharedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

/** Runs that share their servers share a nemesis for faults of those. A fault of clients needs one for each run. */
function underOneNemesis(runs: RecordedRun[]): RecordedRun[][] {
  return touchOnlyServers(runs[0].setup.nemesis.used) ? [runs] : runs.map((run) => [run]);
}

async function workUnderFaults(
  runs: RecordedRun[],
  testbed: Testbed,
  clock: Clock,
  context: RunContext,
): Promise<void> {
  const [{ servers }, { interrupted }] = [testbed, context];
  const { workload, plan, setup, timing } = runs[0].planned;
  const work = (run: RecordedRun, healed: AbortSignal, stopNow: AbortSignal) =>
    run.work(healed, stopNow, controlOf(run, testbed, clock, context));
  if (workload.episodes) return work(runs[0], interrupted, interrupted);

  const durationMs = 1000 * setup.durationSeconds;
  const [stop, healed, stopNow] = [sharedController(), sharedController(), sharedController()];
  const stopEarly = (): void => stop.abort();
  interrupted.addEventListener('abort', stopEarly);
  if (interrupted.aborted) stopEarly();

  const cluster = { servers, clients: runs.flatMap((run) => run.connections.map(({ id }) => run.handleOf(id))) };
  const mark = (made: Mark): void => runs.forEach((run) => run.mark(made));
  const over = new AbortController();
  const missed = (reason: string): void => runs.forEach(({ runErrors }) => runErrors.push(reason));
  const { triggers } = runs[0];
  const nemesis = play(plan.faults, {
    cluster,
    clock,
    timing,
    durationMs,
    interrupted: stop.signal,
    mark,
    triggers,
    missed,
    failed: missed,
  }).then(async () => {
    healed.abort();
    while (!over.signal.aborted && !interrupted.aborted) await clock.sleep(progressEveryMs, over.signal);
    await clock.sleep(graceMs, over.signal);
    stopNow.abort();
  });

  // A workload that runs once through, or fails, ends before its time.
  const worked = await Promise.allSettled(runs.map((run) => work(run, healed.signal, stopNow.signal)));
  stopEarly();
  over.abort();
  await nemesis;
  interrupted.removeEventListener('abort', stopEarly);
  for (const outcome of worked) if (outcome.status === 'rejected') throw outcome.reason;
}

function describeProgress(runs: readonly RecordedRun[], clock: Clock): string {
  if (runs[0].progress !== undefined) return runs[0].progress;
  const { nemesis, durationSeconds } = runs[0].setup;
  const seconds = Math.floor(clock.now() / 1000);
  const operations = runs.flatMap(({ recorder }) => Object.values(recorder.operations)).reduce((a, b) => a + b);
  return [
    `${runs.map(({ setup }) => setup.workload).join(', ')} under ${nemesis.used.join(', ') || 'no faults'}:`,
    seconds < durationSeconds ? `${seconds} of ${durationSeconds} s,` : 'final round,',
    `${operations} operations`,
  ].join(' ');
}

async function perform(planneds: readonly PlannedRun[], testbed: Testbed, clients: Clients): Promise<RecordedRun[]> {
  const { context } = clients;
  const connections: RunConnections[] = [];
  let ticker: NodeJS.Timeout | undefined;
  try {
    for (const planned of planneds) connections.push(await connectClients(testbed, planned, clients));
    return await testbed.time(async (clock) => {
      const runs = planneds.map((planned, at) => new RecordedRun(planned, connections[at], clock));
      ticker = setInterval(() => context.progress(describeProgress(runs, clock)), progressEveryMs);
      const groups = underOneNemesis(runs);
      await Promise.all(groups.map((group) => workUnderFaults(group, testbed, clock, context)));
      for (const run of runs) run.interrupted = context.interrupted.aborted;
      return runs;
    });
  } finally {
    clearInterval(ticker);
    await Promise.all(connections.map((ofOneRun) => ofOneRun.close()));
  }
}

/** Returns a function for each of `count` runs to call. Once all have, they start together, on one clock. */
export function sideBySide(count: number, testbed: Testbed, clients: Clients): Perform {
  const waiting: PlannedRun[] = [];
  let start!: () => void;
  const performed = new Promise<void>((resolve) => (start = resolve)).then(() => perform(waiting, testbed, clients));
  return async (planned) => {
    const position = waiting.push(planned) - 1;
    if (waiting.length === count) start();
    return (await performed)[position];
  };
}
