import { whyUnusable } from '../../../nemesis/choose.ts';
import type { Workload } from '../../../workloads/workload.ts';
import { faultFactsOf } from './faults.ts';
import { type ResolvedWorkload, resolveWorkload, type WorkloadInputs } from './workload.ts';

export interface ResolvedWorkloads {
  workloads: readonly ResolvedWorkload[];
  /** Why the suite cannot run its elections as asked. It matters only if the adapter turns out to have `campaign`. */
  electionRefusal?: Error;
}

/** The workloads of the suite. An adapter's suite holds elections too, which run only if it has `campaign`. */
export function resolveSuite(definitions: readonly Workload[], inputs: WorkloadInputs): ResolvedWorkloads {
  const { request, store } = inputs;
  const elections = definitions.filter(({ elector }) => elector);
  const takes = (fault: string) => (workload: Workload) => !whyUnusable(fault, faultFactsOf(store, workload, Infinity));
  const others = definitions.filter(({ elector }) => !elector);
  // A fault such as client-crash applies to elections alone, and must not make the other workloads refuse the request.
  const nemesis = request.nemesis?.filter((fault) => others.some(takes(fault)) || !elections.some(takes(fault)));
  const workloads = others.map((other) => resolveWorkload(other, { ...inputs, request: { ...request, nemesis } }));
  try {
    return { workloads: [...workloads, ...elections.map((election) => resolveWorkload(election, inputs))] };
  } catch (error) {
    // No other workload would meet those faults.
    if (nemesis?.length !== request.nemesis?.length) throw error;
    return { workloads, electionRefusal: error as Error };
  }
}
