import type { Store } from '../../adapters/contract.ts';
import type { Batch } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';
import type { ResolvedRun } from '../spec/resolve/resolve.ts';
import type { Round } from '../spec/resolve/rounds.ts';

/** What is left of a spec once it is known which methods the adapter has. */
export interface Support extends Pick<Batch, 'unsupported' | 'gaps'> {
  rounds: Round[];
}

/** `store` is one client of the adapter. Throws if it has the methods for none of the workloads. */
export function supportOf({ spec, workloads, rounds, electionRefusal }: ResolvedRun, store: Store): Support {
  if (electionRefusal && store.campaign) throw electionRefusal;
  const definitions = workloads.map(({ definition }) => definition);
  function isSupported(workload: Workload): boolean {
    // Without an adapter, an election runs on our own elector.
    if (workload.elector && !spec.adapter) return true;
    return workload.unsupported(store).length < workload.judge.guarantees.length;
  }
  const supported = definitions.filter(isSupported);
  if (supported.length === 0) {
    const which = spec.suite ? 'every workload' : definitions[0].name;
    throw new Error(`the adapter lacks the methods for ${which}; see docs/adapters.md`);
  }

  // An elector is not expected to be a store too, nor a store an elector, so the table omits the other kind.
  const isExpected = ({ elector }: Workload): boolean => supported.some((other) => !other.elector === !elector);
  const met = workloads.filter(({ definition }) => supported.includes(definition)).flatMap((one) => one.spec.faults);
  const named = new Set(spec.chosen.includes('nemesis') ? spec.workloads.flatMap(({ faults }) => faults) : []);
  return {
    rounds: rounds
      .filter((round) => round.workloads.some(({ definition }) => isExpected(definition)))
      .map((round) => ({
        ...round,
        workloads: round.workloads.filter(({ definition }) => supported.includes(definition)),
      })),
    unsupported: definitions
      .filter((workload) => isExpected(workload) && !supported.includes(workload))
      .map(({ name, judge }) => ({ workload: name, guarantees: judge.guarantees })),
    gaps: [...named]
      .filter((fault) => !met.includes(fault))
      .map((fault) => `the fault ${fault} never landed: the adapter supports no workload that meets it`),
  };
}
