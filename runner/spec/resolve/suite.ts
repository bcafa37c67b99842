import { canChoose } from '../../../nemesis/choose.ts';
import type { Workload } from '../../../workloads/workload.ts';
import type { RunSpec, WorkloadSpec } from '../run-spec.ts';
import { BadSetting } from '../settings.ts';
import { faultFactsOf } from './faults.ts';
import { resolveWorkload, type WorkloadInputs } from './workload.ts';

/** The suite makes a run for every workload and fault, so that a violation has one cause. Those without faults come first. */
export function resolveSuite(
  definitions: readonly Workload[],
  inputs: WorkloadInputs,
): Pick<RunSpec, 'workloads' | 'leftOut'> {
  const { request, store } = inputs;
  const takes = (fault: string) => (workload: Workload) => canChoose(fault, faultFactsOf(store, workload, Infinity));
  const runs: WorkloadSpec[] = [];
  const leftOut: RunSpec['leftOut'] = [];
  for (const definition of definitions) {
    // A fault that applies to some workloads alone must not make the others refuse the request.
    const nemesis = request.nemesis?.filter((fault) => takes(fault)(definition) || !definitions.some(takes(fault)));
    try {
      runs.push(...resolveWorkload(definition, { ...inputs, request: { ...request, nemesis } }, true));
    } catch (error) {
      // A workload that counts its clients needs more of a run than the others do, such as a second client.
      const others = definitions.filter((other) => other !== definition);
      const alone = nemesis?.some((fault) => !others.some(takes(fault)));
      if (!definition.clients?.count || alone || error instanceof BadSetting) throw error;
      leftOut.push({ name: definition.name, reason: (error as Error).message });
    }
  }
  const order = [...new Set(runs.map(({ faults }) => faults[0]))];
  return { workloads: order.flatMap((fault) => runs.filter(({ faults }) => faults[0] === fault)), leftOut };
}
