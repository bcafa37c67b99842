import { type Fault, strikesServers } from '../../nemesis/fault.ts';
import { faults } from '../../nemesis/faults.ts';
import type { Workload } from '../../workloads/workload.ts';
import { anyOf, named, type RunRequest } from '../spec/request.ts';
import { clientsOf } from './setup.ts';
import type { Target } from '../spec/target.ts';
import { nodeNames } from '../../cluster/testbed.ts';

/** One stretch of time on a testbed, in which each of the workloads makes a run under the same faults. */
export interface Trial {
  workloads: readonly Workload[];
  faults: readonly Fault[];
  seed: number;
  /** Which of the `--runs` it belongs to, from 0. */
  lap: number;
}

type Round = Pick<Trial, 'workloads' | 'faults'>;

/** The faults that were named, by the user or by a scenario, or else all that apply. */
function chooseFaults(request: RunRequest, target: Target, workload: Workload): Fault[] {
  const { nemesis, script, scenario, plan } = request;
  const immunityTo = (fault: Fault): string | undefined =>
    fault.strikes === 'actors' && !workload.actors
      ? 'only a protocol has processes for it to strike'
      : target.whyUnsupported(fault);
  const objectionTo = (fault: Fault) =>
    immunityTo(fault) && `the fault ${fault.name} does not apply: ${immunityTo(fault)}`;

  for (const [position, { fault: name, on = [] }] of script?.cues.entries() ?? []) {
    const fault = named('fault', faults, name);
    const objection = objectionTo(fault);
    if (objection) throw script!.objection(position, 'fault', objection);
    const problem = misaimed(fault, on, target.nodes, clientsOf(request, workload));
    if (problem) throw script!.objection(position, 'on', problem);
  }
  const scripted = scenario === undefined ? undefined : (script?.cues ?? plan?.turns)?.map(({ fault }) => fault);
  const needed = nemesis?.length && workload.actors?.needs ? [workload.actors.needs] : [];
  const names = scripted ?? (nemesis && [...nemesis, ...needed]);
  if (names === undefined) return faults.filter((fault) => immunityTo(fault) === undefined);
  return [...new Set(names)].map((name) => {
    const fault = named('fault', faults, name);
    const objection = objectionTo(fault);
    if (objection) throw new Error(objection);
    return fault;
  });
}

/** Why a fault cannot strike these targets, if it cannot. */
function misaimed(fault: Fault, targets: readonly string[], nodes: number, clients: number): string | undefined {
  const choices = strikesServers(fault) ? nodeNames(nodes) : Array.from({ length: clients }, (_, id) => `c${id}`);
  const stranger = targets.find((target) => !choices.includes(target));
  if (stranger !== undefined) return `${fault.name} cannot strike "${stranger}"; choose ${anyOf(choices)}`;
  const most = { network: nodes - 1, servers: 1 }[fault.strikes as string] ?? clients;
  return new Set(targets).size > most ? `${fault.name} can strike only ${most} at a time here` : undefined;
}

/** A named workload makes one run, under all the faults in turn. */
function singleRound(workload: Workload, chosen: readonly Fault[], request: RunRequest): Round {
  const { nemesis, bug } = request;
  const [clients, { least = 1, most = Infinity } = {}] = [clientsOf(request, workload), workload.actors?.clients];
  if (clients < least || clients > most)
    throw new Error(`${workload.name} runs with ${least} to ${most} clients, not ${clients}`);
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
export function trialsOf(request: RunRequest, target: Target, workloads: readonly Workload[]): Trial[] {
  const { workload, bug, runs = 1, plan, shard: { index, count } = { index: 1, count: 1 } } = request;
  if (workload === undefined && bug !== undefined) throw new Error('--bug needs the --workload that has the bug');
  const chosen = chooseFaults(request, target, workloads[0]);
  const rounds =
    workload === undefined
      ? suiteRounds(workloads, chosen, target.shared)
      : [singleRound(workloads[0], chosen, request)];
  const trials = Array.from({ length: runs }, (_, lap) =>
    rounds.map((round) => ({ ...round, lap, seed: plan ? request.seed : (request.seed + lap) % 2 ** 32 })),
  ).flat();
  if (count > trials.length) {
    throw new Error(`there is work for ${trials.length} shards at most, not ${count}; use fewer, or more --runs`);
  }
  return trials.filter((_, position) => position % count === index - 1);
}
