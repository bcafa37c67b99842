// Between plans and episodes: the plan of a search, the episodes that a scenario describes, and the scenario of a violation.
import type { History } from '../../checker/history/history.ts';
import { fieldsOf } from '../../checker/history/values.ts';
import type { Judgement, Violation } from '../../checker/judgement.ts';
import type { PlannedFault } from '../../nemesis/schedule.ts';
import type { RunControl } from '../control.ts';
import type { EpisodesRequest, FaultsAndSteps } from '../workload.ts';
import type { Task } from './enumerate.ts';
import { canArrange } from './holders/situations.ts';
import type { Options } from './options.ts';
import { type Phase, phases, type Script, type Steps } from './script.ts';

/**
 * Its faults are those to try, each with the side that it strikes. Only one of servers keeps its `hold`, since an
 * episode chooses the times of its own. Shards split by fault and phase, which every machine lists alike.
 */
export function searchPlan({ faults, timing, budgetMs, shard }: EpisodesRequest): FaultsAndSteps<Steps> {
  const sides = faults.flatMap(({ name, parts }) => {
    const hold = `${Math.round(Math.max(...parts.map(({ holdMs }) => holdMs(timing))))}ms` as const;
    const ofClients = parts.some(({ nodes }) => !nodes) ? ['c0'] : [];
    const ofLeader = parts.some(({ nodes }) => nodes && nodes.count !== 'all') ? ['leader'] : [];
    const on = [...ofLeader, ...ofClients];
    const onServers: PlannedFault = { fault: name, ...(on.length > 0 && { on }), hold };
    const onClients: PlannedFault = { fault: name, on: ['c0'], hold };
    return [
      ...(parts.every(({ clients }) => clients)
        ? phases.map((phase) => ({ planned: onClients, share: `${name}/${phase}` }))
        : []),
      ...(parts.some(({ nodes }) => nodes) ? [{ planned: onServers, share: `${name}/servers` }] : []),
    ];
  });
  const all = [...sides, ...phases.map((phase) => ({ planned: undefined, share: `none/${phase}` }))];
  // Some phases take far longer than others, so each fault starts its turn through the shards one further on.
  const shardOf = (at: number, count: number): number =>
    ((at % phases.length) + Math.floor(at / phases.length) * (count > phases.length ? phases.length : 1)) % count;
  const own = all.filter((_, at) => !shard || shardOf(at, shard.count) === shard.index - 1);
  const second = faults.filter(({ parts }) => parts.length === 1 && parts[0].clients).map(({ name }) => name);
  return {
    faults: [...new Set(own.flatMap(({ planned }) => planned ?? []))],
    steps: { search: { second, budgetMs, only: shard && own.map(({ share }) => share) } },
  };
}

/** The episodes of a scenario, unless it is a plain one. Under a fault of servers they run side by side, and otherwise in turn. */
export function tasksOf(
  steps: Steps,
  { faults, strikesServers }: RunControl,
  clients: number,
  options: Options,
): Task[] | undefined {
  const phase = faults.at(0)?.when?.phase as Phase | undefined;
  const named = faults.at(0)?.on?.find((target) => /^c\d/.test(target));
  const scripts = steps?.episodes ?? (phase && [{ phase, victim: Number(named?.slice(1) ?? 0) }]);
  const task = (ofTask: Script[], its: readonly PlannedFault[]): Task => ({
    scripts: ofTask.map((script) => ({ ...script, victim: (script.victim ?? 0) % clients })),
    faults: [...its],
    nemesis: its.map(({ fault }) => fault).join('+') || 'none',
    place: { phase: ofTask[0].phase, number: Number(its.at(0)?.when?.message ?? 0) },
    variant: 'as written',
    rank: 0,
    leases: 0,
  });
  if (!scripts) return undefined;
  for (const { situation } of scripts as Script[]) {
    if (situation && !canArrange(situation, options, clients))
      throw new Error(
        `the situation "${situation}" needs other options or more clients; see workloads/election/README.md`,
      );
  }
  if (faults.some(strikesServers)) return [task(scripts, faults)];
  const left = [...faults];
  return scripts.map((script) => task([script], left.splice(0, script.faults ?? Infinity)));
}

/** The scenario of a violation's first episode or, if it recurred only after an earlier episode, of both. */
export function scenarioOf(
  { key }: Violation,
  { episodes }: Judgement,
  history: History,
): FaultsAndSteps<Steps> | undefined {
  const own = episodes?.all.find((episode) => episode.key === key);
  if (!own) return undefined;
  const first = own.of ?? own.key;
  const confirmed = episodes!.all.find(
    ({ of, purpose, outcome }) => of === first && purpose === 'confirm' && outcome === 'broken',
  );
  const end = history.operations.find(
    (operation) => operation.f === 'episode-end' && operation.key === (confirmed?.key ?? first),
  );
  return end && (fieldsOf(end.input).scenario as unknown as FaultsAndSteps<Steps>);
}
