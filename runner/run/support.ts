import type { Store } from '../../adapters/contract.ts';
import type { Batch } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';
import { workloadNamed } from '../catalogue.ts';
import { groupsOf } from '../spec/groups.ts';
import { adapterNameOf, type RunSpec, type WorkloadSpec } from '../spec/run-spec.ts';
import { rejectIdleSettings } from '../spec/settings.ts';

/** What is left of a spec once it is known which methods the adapter has. */
export interface Support extends Pick<Batch, 'unsupported' | 'gaps'> {
  groups: WorkloadSpec[][];
}

/** `store` has the methods that all clients have. Throws if it has the methods for none of the workloads. */
export function supportOf(spec: RunSpec, store: Store): Support {
  const isSupported = (workload: Workload): boolean =>
    workload.unsupported(store).length < workload.judge.guarantees.length;
  const refused = spec.leftOut.find(({ name }) => adapterNameOf(spec) && isSupported(workloadNamed(name)));
  if (refused) throw new Error(refused.reason);
  const definitions = [...new Set(spec.workloads.map(({ name }) => workloadNamed(name)))];
  const supported = definitions.filter(isSupported);
  if (supported.length === 0) {
    const which = spec.suite ? 'every workload' : definitions[0].name;
    throw new Error(`the adapter lacks the methods for ${which}; see docs/adapters.md`);
  }
  const runs = ({ name }: WorkloadSpec): boolean => supported.includes(workloadNamed(name));
  rejectIdleSettings(spec.settings, spec.workloads.filter(runs));

  // An elector is not expected to be a store too, nor a store an elector, so the table omits the other kind.
  const isExpected = ({ clients }: Workload): boolean =>
    supported.some((other) => !other.clients?.elector === !clients?.elector);
  const met = spec.workloads.filter(runs).flatMap(({ faults }) => faults);
  const named = new Set(spec.chosen.includes('nemesis') ? spec.workloads.flatMap(({ faults }) => faults) : []);
  return {
    groups: groupsOf(spec)
      .filter((group) => group.some(({ name }) => isExpected(workloadNamed(name))))
      .map((group) => group.filter(runs)),
    unsupported: definitions
      .filter((workload) => isExpected(workload) && !supported.includes(workload))
      .map(({ name, judge }) => ({ workload: name, guarantees: judge.guarantees })),
    gaps: [...named]
      .filter((fault) => !met.includes(fault))
      .map((fault) => `the fault ${fault} never landed: the adapter supports no workload that meets it`),
  };
}
