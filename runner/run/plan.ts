import fc from 'fast-check';
import { nodeNames } from '../../cluster/testbed.ts';
import { chosenFaults } from '../../nemesis/choose.ts';
import { type FaultRequest, randomFaults } from '../../nemesis/draw.ts';
import { type Length, lengthOf, ms, type PlannedFault } from '../../nemesis/schedule.ts';
import type { RunSetup } from '../../results/store/run-record.ts';
import type { WorkloadFaults } from '../../workloads/workload.ts';
import { workloadNamed } from '../catalogue.ts';
import type { RunSpec } from '../spec/run-spec.ts';

/** Every decision about what a run's clients and its nemesis do. It is saved as `plan.json`, which is a scenario file. */
export interface Plan extends Pick<RunSetup, 'workload' | 'clients' | 'shrunkFrom'> {
  duration: Length;
  faults: PlannedFault[];
  /** What the workload's own `plan` drew. */
  steps: unknown;
}

/** The workload's opening faults, followed by random ones. */
function faultsOf(own: WorkloadFaults, request: FaultRequest): fc.Arbitrary<PlannedFault[]> {
  const { faults, durationMs, timing } = request;
  const opening = own.opening?.filter(({ fault }) => faults.some(({ name }) => name === fault)) ?? [];
  const randomMs = Math.max(durationMs - lengthOf(opening, timing), durationMs / 2);
  return randomFaults({ ...request, durationMs: randomMs }).map((random) => [...opening, ...random]);
}

/** The plan of one run's spec. The seed draws all that a scenario does not say. */
export function drawPlan(
  { workloads: [spec], scenario, store, seeds, chosen: flags, shard }: RunSpec,
  attempt = 1,
): Plan {
  const { name, options, clients, timing } = spec;
  const workload = workloadNamed(name);
  const durationMs = 1000 * spec.durationSeconds;
  const chosen = chosenFaults(spec.faults, spec.unaffected);
  const head = { workload: name, clients, duration: ms(durationMs) };
  if (workload.episodes && !scenario) {
    const budgetMs = flags.includes('duration') ? durationMs : undefined;
    return { ...head, ...workload.episodes.search({ faults: chosen, timing, budgetMs, shard }) };
  }
  const request = { faults: chosen, durationMs, timing, nodes: nodeNames(store.nodes), clients, attempt };
  // The faults are drawn first, so that one seed gives every workload the same ones, and they can share a cluster.
  const both = fc.tuple(
    scenario ? fc.constant(scenario.faults) : faultsOf(workload.faults || {}, request),
    workload.plan(clients, options),
  );
  const [[faults, steps]] = fc.sample(both, { seed: seeds.first, numRuns: 1, unbiased: true });
  return { ...head, faults, steps: scenario?.steps ?? steps };
}
