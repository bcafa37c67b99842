import fc from 'fast-check';
import type { Fault, Timing } from '../nemesis/fault.ts';
import { schedules, type Turn } from '../nemesis/schedule.ts';
import type { RunSetup } from '../results/run-record.ts';
import type { Workload } from '../workloads/workload.ts';

/** Every choice that a run's seed makes for its clients and its nemesis. It is saved as `plan.json`. */
export interface Plan {
  workload: unknown;
  turns: Turn[];
}

export function plansOf(
  workload: Workload,
  options: unknown,
  faults: readonly Fault[],
  { clients, durationSeconds }: RunSetup,
  timing: Timing,
): fc.Arbitrary<Plan> {
  // The faults are drawn first, so that one seed gives every workload the same ones, and they can share a cluster.
  return fc
    .tuple(schedules(faults, 1000 * durationSeconds, timing), workload.plan(clients, options))
    .map(([turns, steps]) => ({ workload: steps, turns }));
}

/** The plan that a seed draws. */
export const drawn = (plans: fc.Arbitrary<Plan>, seed: number): Plan =>
  fc.sample(plans, { seed, numRuns: 1, unbiased: true })[0];
