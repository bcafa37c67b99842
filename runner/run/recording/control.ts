import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import type { RunContext, Testbed } from '../../../cluster/testbed.ts';
import type { Clock } from '../../../nemesis/clock.ts';
import { play } from '../../../nemesis/nemesis.ts';
import { isClient, type PlannedFault, singly, strikesServers } from '../../../nemesis/schedule.ts';
import { Triggers } from '../../../nemesis/trigger.ts';
import type { Playing, RunControl } from '../../../workloads/control.ts';
import { watchRoom } from './room.ts';
import type { RecordedRun } from './run.ts';

/** In the simulation groups cost nothing, but with few of them the term that lasts for the whole run is long. */
const usualGroups: Record<string, number> = { simulation: 12, external: 8 };
const usualGroupsOnOurServers = 50;

/** Puts the names of the groups' clients in the place of `c0`, `c1` and so on. */
const aimedAt =
  (groups: Playing['groups']) =>
  (planned: PlannedFault): PlannedFault => ({
    ...planned,
    on: planned.on?.flatMap((target) =>
      isClient(target) ? groups.map((group) => group[Number(target.slice(1))].name) : target,
    ),
  });

/** Lets a workload direct its own run. */
export function controlOf(run: RecordedRun, testbed: Testbed, clock: Clock, { note }: RunContext): RunControl {
  const { plan, setup, timing, workload } = run.planned;
  const generator = xoroshiro128plus(setup.seed);
  // Near seeds start with the same numbers.
  generator.jump();
  const programs = run.connections.flatMap(({ driver }) => driver.program ?? []);
  const oneLock = programs.some(({ hasOneLock }) => hasOneLock);
  const isMeasured = workload.episodes && testbed.host !== 'simulation';
  const room = isMeasured ? watchRoom(programs.length > 0) : { hasRoom: () => true, isBusy: () => false };
  let earlier = 0;
  return {
    faults: plan.faults,
    durationMs: 1000 * setup.durationSeconds,
    kinds: [...new Set(run.connections.map(({ driver }) => driver))].map(({ spec }) => spec.name),
    programs: programs.length > 0 ? { oneLock } : undefined,
    strikesServers,
    play(faults, { groups, leaseMs, stop, marked, takenOver, rivalsStarted, durationMs }) {
      const triggers = new Triggers();
      triggers.longestLeaseMs = leaseMs;
      const clients = groups.flat().map(({ id }) => run.handleOf(id, triggers));
      const isPlain = durationMs !== undefined;
      const before = earlier;
      // One more number is kept for the mark of a failure.
      earlier += faults.flatMap(singly).length + 1;
      return play(faults.map(aimedAt(groups)), {
        cluster: { clients, servers: isPlain || faults.some(strikesServers) ? testbed.servers : undefined },
        clock,
        timing,
        durationMs: durationMs ?? 0,
        interrupted: stop,
        triggers,
        takenOver,
        rivalsStarted,
        earlier: before,
        mark(mark) {
          run.mark(mark);
          marked(mark);
        },
        missed: (reason) => isPlain && run.runErrors.push(reason),
        failed: (reason) => run.fail(reason),
      });
    },
    missed: (reason) => void run.runErrors.push(reason),
    limitGroups(asked) {
      const most = oneLock ? 1 : (asked ?? usualGroups[testbed.host] ?? usualGroupsOnOurServers);
      const load = `at most ${most} episodes at a time, with ${most * setup.clients} clients in all`;
      if (testbed.host === 'external') note(`Your store gets the requests of ${load}. --set keys=N changes that.`);
      return most;
    },
    isBusy: room.isBusy,
    hasRoom: () => room.hasRoom(run.connections.length / setup.clients),
    startGroup: () => run.startGroup(),
    recordOpenStalls: (clients) => run.recordOpenStalls(clients),
    onEvent: (listener) => (run.onEvent = listener),
    random: () => uniformFloat64(generator),
    progress: (text) => (run.progress = text),
    note,
  };
}
