import { canShareServers } from '../../../nemesis/choose.ts';
import type { RunSpec } from '../run-spec.ts';
import type { ResolvedWorkload } from './workload.ts';

/** Workloads that each make a run, side by side and under the same faults. */
export interface Round {
  workloads: readonly ResolvedWorkload[];
  faults: readonly string[];
}

/**
 * The suite makes a run for every workload and fault, so that a violation has one cause, and starts with a round that
 * has no fault. On real servers the workloads of a round run side by side, under prefixes of their own, to save time.
 */
function suiteRounds({ store }: RunSpec, workloads: readonly ResolvedWorkload[]): Round[] {
  const faults = new Set(workloads.flatMap(({ spec }) => spec.faults));
  const rounds = [[], ...[...faults].map((fault) => [fault])].map((faults) => ({
    workloads: workloads
      .filter(({ spec }) => faults.every((fault) => spec.faults.includes(fault)))
      .map((workload) => workload.under(faults)),
    faults,
  }));
  return rounds.flatMap(({ workloads, faults }) => {
    const shared = store.host !== 'simulation' && canShareServers(faults);
    // A workload that draws its own faults cannot share a nemesis.
    const together = workloads.filter(({ definition }) => shared && !definition.faults);
    const alone = workloads.filter((workload) => !together.includes(workload)).map((workload) => [workload]);
    return [together, ...alone].flatMap((group) => (group.length > 0 ? { workloads: group, faults } : []));
  });
}

/** What a spec runs for each seed. Throws if that leaves a shard without work. */
export function roundsOf(spec: RunSpec, workloads: readonly ResolvedWorkload[]): Round[] {
  const rounds = spec.suite ? suiteRounds(spec, workloads) : [{ workloads, faults: workloads[0].spec.faults }];
  const [trials, shards = 1] = [rounds.length * spec.seeds.count, spec.shard?.count];
  if (shards > trials) {
    throw new Error(`there is work for ${trials} shards at most, not ${shards}; use fewer, or more --runs`);
  }
  return rounds;
}
