import fc from 'fast-check';
import type { Choice, FaultTiming } from './fault.ts';
import { faultNamed, partsOf } from './faults.ts';
import type { Pattern } from './trigger.ts';

/**
 * One fault of a schedule: an interval that starts `restMs` after some moment and lasts `holdMs`. Starts are relative
 * because a trigger, or a server that restarts, takes a time that no plan can know. Saved plans hold these fields.
 */
export interface ScheduledFault extends Choice {
  fault: string;
  /**
   * The moment that `restMs` counts from. By default it is the healing of the fault before it and of those that
   * overlap that one, and the fault also waits until the cluster is whole. With either value here, faults can overlap.
   */
  from?: 'previous-start' | 'run-start';
  restMs: number;
  holdMs: number;
  /** After the rest, the fault waits for such an event. If none comes, the run is inconclusive unless it is `optional`. */
  trigger?: { when: Pattern; withinMs: number; optional?: boolean };
  /** Makes the rest, the hold or the wait for the trigger last at least so many of the longest lease granted so far. */
  leases?: { rest?: number; hold?: number; within?: number };
}

/** When each fault would start if triggers fired, and servers restarted, at once. */
export function plannedStartsOf(schedule: readonly ScheduledFault[]): number[] {
  let [startMs, healedMs] = [0, 0];
  return schedule.map(({ from, restMs, holdMs }) => {
    if (from === 'run-start') healedMs = 0;
    startMs = restMs + (from === 'previous-start' ? startMs : healedMs);
    healedMs = Math.max(healedMs, startMs + holdMs);
    return startMs;
  });
}

/** How long a schedule takes, without the waits for its triggers. */
export const lengthOf = (schedule: readonly ScheduledFault[]): number =>
  Math.max(0, ...plannedStartsOf(schedule).map((startMs, at) => startMs + schedule[at].holdMs));

/** The parts of `a+b` start within half of the shortest one's length, so that all of them are in force together. */
function lengthsOf(name: string, timing: FaultTiming) {
  const parts = partsOf(name).map((fault) => ({ fault, holdMs: faultNamed(fault).holdMs(timing) }));
  const holds = parts.map(({ holdMs }) => holdMs);
  const spreadMs = parts.length > 1 ? Math.min(...holds) / 2 : 0;
  return { parts, gapMs: spreadMs / Math.max(1, parts.length - 1), totalMs: Math.max(...holds) + spreadMs };
}

/**
 * Schedules that fill the duration with rounds. A round injects each of the named faults once, in a random order. A run
 * too short for one round shortens the faults rather than leave one out.
 */
export function randomSchedules(
  names: readonly string[],
  durationMs: number,
  timing: FaultTiming,
): fc.Arbitrary<ScheduledFault[]> {
  if (names.length === 0) return fc.constant([]);
  const faults = names.map((name) => lengthsOf(name, timing));
  const restMs = timing.ttlMs;
  const roundMs = faults.reduce((sum, { totalMs }) => sum + restMs + totalMs, 0);
  const rounds = Math.max(1, Math.floor(durationMs / roundMs));
  const stretch = durationMs / (rounds * roundMs);

  const each = faults.length;
  const draws = fc.record({ pick: fc.nat(9999), earlier: fc.nat(40) });
  const oneRound = fc.record({
    order: fc.shuffledSubarray(faults, { minLength: each }),
    draws: fc.array(draws, { minLength: each, maxLength: each }),
  });
  return fc.tuple(fc.nat(9999), fc.array(oneRound, { minLength: rounds, maxLength: rounds })).map(([offset, all]) =>
    all.flatMap(({ order, draws }, round) =>
      order.flatMap(({ parts, gapMs }, position) => {
        const { pick, earlier } = draws[position];
        // A fault that starts early lasts longer, so that faults do not keep step with the workload's timers.
        const shiftMs = (restMs * earlier) / 100;
        return parts.map(({ fault, holdMs }, part): ScheduledFault => ({
          fault,
          ...(part > 0 && { from: 'previous-start' }),
          restMs: Math.round(stretch * (part > 0 ? gapMs * (1 - earlier / 50) : restMs - shiftMs)),
          holdMs: Math.round(stretch * (holdMs + shiftMs)),
          round,
          offset,
          // The parts share their targets in the first round, and drift apart in later ones.
          pick: pick + part * round,
        }));
      }),
    ),
  );
}
