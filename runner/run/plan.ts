import fc from 'fast-check';
import { lengthOf, randomSchedules, type ScheduledFault } from '../../nemesis/schedule.ts';
import { scheduleOf, scheduleOfDrawn } from '../../nemesis/script.ts';
import type { RunSetup } from '../../results/store/run-record.ts';
import type { FaultRequest, Workload } from '../../workloads/workload.ts';
import { workloadNamed } from '../catalogue.ts';
import type { RunSpec } from '../spec/run-spec.ts';

/**
 * Every choice that a run's seed makes for its clients and its nemesis. It is saved as `plan.json`. Its `clients`
 * and `durationSeconds`, where it has them, overrule the command's.
 */
export interface Plan extends Partial<Pick<RunSetup, 'clients' | 'durationSeconds' | 'shrunkFrom'>> {
  workload: unknown;
  /** The schedule of faults. The name is part of the saved format. */
  turns: ScheduledFault[];
}

/** The workload's own schedules, or else its opening faults followed by random ones. */
function schedulesOf(workload: Workload, options: unknown, request: FaultRequest): fc.Arbitrary<ScheduledFault[]> {
  const { faults, durationMs, timing } = request;
  if (workload.faults) {
    return fc
      .tuple(workload.faults(request, options), fc.nat(9999))
      .map(([own, offset]) => scheduleOfDrawn(own, timing, offset));
  }
  const scripted = workload.actors?.opening?.filter(({ fault }) => faults.includes(fault));
  const opening = scheduleOf(scripted ?? [], timing.ttlMs);
  const randomMs = Math.max(durationMs - lengthOf(opening), durationMs / 2);
  return randomSchedules(faults, randomMs, timing).map((random) => [...opening, ...random]);
}

function plansOf({
  workloads: [{ name, options, faults, clients, durationSeconds, timing }],
  scenario,
}: RunSpec): fc.Arbitrary<Plan> {
  const workload = workloadNamed(name);
  if (scenario) {
    const turns = scheduleOf(scenario.faults, timing.ttlMs);
    return workload.plan(clients, options).map((steps) => ({ workload: steps, turns, durationSeconds }));
  }
  // The faults are drawn first, so that one seed gives every workload the same ones, and they can share a cluster.
  return fc
    .tuple(
      schedulesOf(workload, options, { faults, durationMs: 1000 * durationSeconds, timing }),
      workload.plan(clients, options),
    )
    .map(([turns, steps]) => ({ workload: steps, turns }));
}

/** The plan that the seed of one run's spec draws. */
export const drawPlan = (spec: RunSpec): Plan =>
  fc.sample(plansOf(spec), { seed: spec.seeds.first, numRuns: 1, unbiased: true })[0];

/** The plan of an attempt. Each aims at the next targets, since a fault of links cannot land on clients that are idle. */
export const forAttempt = (plan: Plan, attempt: number): Plan => ({
  ...plan,
  turns: plan.turns.map((scheduled) => ({ ...scheduled, pick: scheduled.pick + attempt - 1 })),
});
