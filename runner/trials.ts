import type { Fault } from '../nemesis/fault.ts';
import { faults } from '../nemesis/faults.ts';
import type { Workload } from '../workloads/workload.ts';
import { anyOf, named, type RunRequest } from './request.ts';
import type { Subject } from './subject.ts';

/** One stretch of time on a testbed, in which each of the workloads makes a run under the same faults. */
export interface Trial {
  workloads: readonly Workload[];
  faults: readonly Fault[];
  seed: number;
  /** Which of the `--runs` it belongs to, from 0. */
  lap: number;
}

type Round = Pick<Trial, 'workloads' | 'faults'>;

/** The faults that were named, or else all that apply. */
function chooseFaults({ nemesis }: RunRequest, subject: Subject): Fault[] {
  if (nemesis === undefined) return faults.filter((fault) => subject.immunity(fault) === undefined);
  return [...new Set(nemesis)].map((name) => {
    const fault = named('fault', faults, name);
    const immunity = subject.immunity(fault);
    if (immunity !== undefined) throw new Error(`the fault ${name} does not apply: ${immunity}`);
    return fault;
  });
}

/** A named workload makes one run, under all the faults in turn. */
function singleRound(workload: Workload, chosen: readonly Fault[], { nemesis, bug }: RunRequest): Round {
  if (!workload.underFaults && nemesis?.length) {
    throw new Error(`the workload ${workload.name} runs without faults; leave out --nemesis`);
  }
  if (bug !== undefined && !workload.bugs.includes(bug)) {
    const choices = workload.bugs.length > 0 ? `choose ${anyOf(workload.bugs)}` : 'it has none';
    throw new Error(`the workload ${workload.name} has no bug "${bug}"; ${choices}`);
  }
  return { workloads: [workload], faults: workload.underFaults ? chosen : [] };
}

/**
 * The suite makes a run for every workload and fault, so that a violation has one cause, and starts with a round that
 * has no fault. On real servers the workloads of a round run side by side, under prefixes of their own, to save time.
 */
function suiteRounds(workloads: readonly Workload[], chosen: readonly Fault[], shared: boolean): Round[] {
  const underFaults = workloads.filter((workload) => workload.underFaults);
  const rounds = [{ workloads, faults: [] }, ...chosen.map((fault) => ({ workloads: underFaults, faults: [fault] }))];
  if (shared) return rounds;
  return rounds.flatMap((round) => round.workloads.map((workload) => ({ ...round, workloads: [workload] })));
}

/** The trials of a request, or its shard's share of them. */
export function trialsOf(request: RunRequest, subject: Subject, workloads: readonly Workload[]): Trial[] {
  const { workload, bug, runs = 1, plan, shard: { index, count } = { index: 1, count: 1 } } = request;
  if (workload === undefined && bug !== undefined) throw new Error('--bug needs the --workload that has the bug');
  const chosen = chooseFaults(request, subject);
  const rounds =
    workload === undefined
      ? suiteRounds(workloads, chosen, subject.shared)
      : [singleRound(workloads[0], chosen, request)];
  const trials = Array.from({ length: runs }, (_, lap) =>
    rounds.map((round) => ({ ...round, lap, seed: plan ? request.seed : (request.seed + lap) % 2 ** 32 })),
  ).flat();
  if (count > trials.length) {
    throw new Error(`there is work for ${trials.length} shards at most, not ${count}; use fewer, or more --runs`);
  }
  return trials.filter((_, position) => position % count === index - 1);
}
