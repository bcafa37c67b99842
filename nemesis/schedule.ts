import fc from 'fast-check';
import type { Choice, Fault, Timing } from './fault.ts';
import type { Pattern } from './trigger.ts';

/** One fault, after a rest. Turns follow each other and never overlap. */
export interface ScheduledFault extends Choice {
  fault: string;
  restMs: number;
  holdMs: number;
  /** After the rest, the fault waits for such an event. */
  trigger?: { when: Pattern; withinMs: number };
}

/**
 * Schedules that fill the duration with rounds, in each of which every fault has one turn. A run too short for one
 * round shortens the turns rather than leave a fault out.
 */
export function schedules(
  faults: readonly Fault[],
  durationMs: number,
  timing: Timing,
): fc.Arbitrary<ScheduledFault[]> {
  if (faults.length === 0) return fc.constant([]);
  const restMs = timing.ttlMs;
  const roundMs = faults.reduce((sum, fault) => sum + restMs + fault.holdMs(timing), 0);
  const rounds = Math.max(1, Math.floor(durationMs / roundMs));
  const stretch = durationMs / (rounds * roundMs);

  const each = faults.length;
  const draws = fc.record({ pick: fc.nat(9999), earlier: fc.nat(40) });
  const oneRound = fc.record({
    order: fc.shuffledSubarray([...faults], { minLength: each }),
    draws: fc.array(draws, { minLength: each, maxLength: each }),
  });
  return fc.tuple(fc.nat(9999), fc.array(oneRound, { minLength: rounds, maxLength: rounds })).map(([offset, all]) =>
    all.flatMap(({ order, draws }, round) =>
      order.map((fault, position): ScheduledFault => {
        const { pick, earlier } = draws[position];
        // A fault that starts early lasts longer, so that faults do not keep step with the workload's timers.
        const shiftMs = (restMs * earlier) / 100;
        return {
          fault: fault.name,
          restMs: Math.round(stretch * (restMs - shiftMs)),
          holdMs: Math.round(stretch * (fault.holdMs(timing) + shiftMs)),
          round,
          offset,
          pick,
        };
      }),
    ),
  );
}
