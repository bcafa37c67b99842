import type { Fault } from '../nemesis/fault.ts';
import { faults } from '../nemesis/faults.ts';
import type { Workload } from '../workloads/workload.ts';
import { named, type RunRequest } from './request.ts';
import type { Subject } from './subject.ts';

/** One stretch of time on a testbed, in which each of the workloads makes a run under the same faults. */
export interface Trial {
  workloads: readonly Workload[];
  faults: readonly Fault[];
}

/** The faults that were named, or else all that apply. */
export function chooseFaults({ nemesis }: RunRequest, subject: Subject): Fault[] {
  if (nemesis === undefined) return faults.filter((fault) => subject.immunity(fault) === undefined);
  return [...new Set(nemesis)].map((name) => {
    const fault = named('fault', faults, name);
    const immunity = subject.immunity(fault);
    if (immunity !== undefined) throw new Error(`the fault ${name} does not apply: ${immunity}`);
    return fault;
  });
}

/** A named workload makes one run, under all the faults in turn. */
export function singleTrial(workload: Workload, chosen: readonly Fault[], { nemesis }: RunRequest): Trial {
  if (!workload.underFaults && nemesis?.length) {
    throw new Error(`the workload ${workload.name} runs without faults; leave out --nemesis`);
  }
  return { workloads: [workload], faults: workload.underFaults ? chosen : [] };
}

/**
 * The suite makes a run for every workload and fault, so that a violation has one cause, and starts with a round that
 * has no fault. On real servers the workloads of a round run side by side, under prefixes of their own, to save time.
 */
export function suiteTrials(workloads: readonly Workload[], chosen: readonly Fault[], shared: boolean): Trial[] {
  const underFaults = workloads.filter((workload) => workload.underFaults);
  const rounds = [{ workloads, faults: [] }, ...chosen.map((fault) => ({ workloads: underFaults, faults: [fault] }))];
  if (shared) return rounds.filter((round) => round.workloads.length > 0);
  return rounds.flatMap((round) => round.workloads.map((workload) => ({ ...round, workloads: [workload] })));
}
