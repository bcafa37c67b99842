import fc from 'fast-check';
import type { Timing } from '../../nemesis/fault.ts';
import { randomSchedules, type ScheduledFault } from '../../nemesis/schedule.ts';
import { lengthOf, scheduleOf, type ScriptedFault } from '../../nemesis/script.ts';
import type { RunSetup } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';

/**
 * Every choice that a run's seed makes for its clients and its nemesis. It is saved as `plan.json`. Its `clients`
 * and `durationSeconds`, where it has them, overrule the command's.
 */
export interface Plan extends Partial<Pick<RunSetup, 'clients' | 'durationSeconds' | 'shrunkFrom'>> {
  workload: unknown;
  turns: ScheduledFault[];
}

export function plansOf(
  workload: Workload,
  options: unknown,
  faults: readonly string[],
  { clients, durationSeconds }: RunSetup,
  timing: Timing,
  scenario?: readonly ScriptedFault[],
): fc.Arbitrary<Plan> {
  if (scenario) {
    const turns = scheduleOf(scenario, timing.ttlMs);
    return workload.plan(clients, options).map((steps) => ({ workload: steps, turns, durationSeconds }));
  }
  const scripted = workload.actors?.opening?.filter(({ fault }) => faults.includes(fault));
  const opening = scheduleOf(scripted ?? [], timing.ttlMs);
  const randomMs = Math.max(1000 * durationSeconds - lengthOf(opening), 500 * durationSeconds);
  // The faults are drawn first, so that one seed gives every workload the same ones, and they can share a cluster.
  return fc
    .tuple(randomSchedules(faults, randomMs, timing), workload.plan(clients, options))
    .map(([turns, steps]) => ({ workload: steps, turns: [...opening, ...turns] }));
}

/** The plan that a seed draws. */
export const drawn = (plans: fc.Arbitrary<Plan>, seed: number): Plan =>
  fc.sample(plans, { seed, numRuns: 1, unbiased: true })[0];
