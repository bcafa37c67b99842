import { canShareServers } from '../../nemesis/choose.ts';
import { workloadNamed } from '../catalogue.ts';
import type { RunSpec, WorkloadSpec } from './run-spec.ts';

/**
 * The runs of one seed, in groups that go side by side. On real servers, workloads under the same faults share the
 * cluster to save time, each with keys of its own. One that plays its own faults cannot share a nemesis.
 */
export function groupsOf({ store, workloads }: RunSpec): WorkloadSpec[][] {
  const groups = new Map<unknown, WorkloadSpec[]>();
  for (const workload of workloads) {
    const { name, faults } = workload;
    const shares = store.host !== 'simulation' && canShareServers(faults) && !workloadNamed(name).episodes;
    const key = shares ? faults.join() : workload;
    groups.set(key, [...(groups.get(key) ?? []), workload]);
  }
  return [...groups.values()];
}
