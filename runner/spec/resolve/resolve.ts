import { z } from 'zod';
import { needsAbility } from '../../../nemesis/choose.ts';
import { allFaults } from '../../../nemesis/faults.ts';
import { readExpectations } from '../../../results/gate/expectations.ts';
import { rejectUnknownGuarantees } from '../../../results/gate/required.ts';
import { election } from '../../../workloads/election/workload.ts';
import type { Workload } from '../../../workloads/workload.ts';
import { suite } from '../../../workloads/workloads.ts';
import { workloadNamed, workloads } from '../../catalogue.ts';
import { type BuildObserver, unobserved } from '../../libraries/cache.ts';
import { defaults, limits, randomSeed } from '../defaults.ts';
import { driversOf } from '../drivers.ts';
import { groupsOf } from '../groups.ts';
import type { RunRequest } from '../request.ts';
import { type ChoosableFlag, type RunSpec, type SeedsSpec, splitsEpisodes } from '../run-spec.ts';
import { BadSetting, keysOf, rejectIdleSettings, type Settings, settingsIn } from '../settings.ts';
import { adapterOptions, rejectMixedCode, resolveClients, valuesOf } from './adapter.ts';
import { resolveLibraries } from './library.ts';
import { rejectSharedLock, resolvePrograms, ttlOfPrograms } from './program.ts';
import { readScenario, type Scenario } from './scenario.ts';
import { hasAdapter, isSimulated, type ResolvedStore, resolveStore } from './store.ts';
import { resolveSuite } from './suite.ts';
import { resolveWorkload } from './workload.ts';

const upTo = (most: number) => z.int().min(1).max(most);

const numbers = z.object({
  nodes: upTo(limits.nodes).optional(),
  clients: upTo(limits.clients).optional(),
  duration: z.number().positive().max(limits.seconds).optional(),
  seed: z.int().min(0).max(limits.seed).optional(),
  runs: upTo(limits.runs).optional(),
});

async function scenarioOf(request: RunRequest): Promise<Scenario | undefined> {
  if (request.scenario === undefined) return undefined;
  if (request.nemesis !== undefined) throw new Error('a scenario names its own faults; leave out --nemesis');
  const scenario = await readScenario(request.scenario);
  if ((request.workload ?? scenario.workload) !== scenario.workload) {
    const problem = `the scenario is for ${scenario.workload}, not for --workload ${request.workload}`;
    throw scenario.errorAt(['workload'], problem);
  }
  return scenario;
}

function definitionsOf(request: RunRequest, scenario: Scenario | undefined): readonly Workload[] {
  const name = request.workload ?? scenario?.workload;
  if (request.program !== undefined && (name ?? election.name) !== election.name) {
    throw new Error(`a program runs only ${election.name}, not ${name}`);
  }
  if (name !== undefined) return [workloadNamed(name)];
  if ((request.library ?? request.program) !== undefined) return [election];
  if (request.bug !== undefined) throw new Error('--bug needs the --workload that has the bug');
  return suite;
}

/** The workloads that a request may run. It starts nothing and reaches no store. */
export const workloadsOf = async (request: RunRequest): Promise<readonly Workload[]> =>
  definitionsOf(request, await scenarioOf(request));

/** A flag wins over the scenario, and the scenario over the flaw of the simulated store that a bug needs. */
function settingsOf(request: RunRequest, scenario: Scenario | undefined, { bugs }: Workload): Settings {
  const flaws = isSimulated(request) && !hasAdapter(request) ? bugs?.[request.bug ?? ''] : undefined;
  return { ...flaws, ...scenario?.set, ...settingsIn(request) };
}

function seedsOf({ seed, runs, shard, drafting }: RunRequest): SeedsSpec {
  const first = seed ?? randomSeed();
  if (drafting && (seed ?? runs ?? shard) === undefined) {
    return { first, count: limits.draftingSeeds, until: 'no-new-kind' };
  }
  return { first, count: runs ?? 1, until: 'violation' };
}

function chosenIn(request: RunRequest): ChoosableFlag[] {
  const { nodes, nemesis, clients, duration, scenario, host = defaults.host, out = defaults.out } = request;
  const chosen: Record<ChoosableFlag, boolean> = {
    nodes: nodes !== undefined,
    host: host !== defaults.host,
    nemesis: (nemesis ?? scenario) !== undefined,
    clients: (clients ?? scenario) !== undefined,
    duration: duration !== undefined,
    out: out !== defaults.out,
    seed: request.seed !== undefined,
  };
  return (Object.keys(chosen) as ChoosableFlag[]).filter((flag) => chosen[flag]);
}

/** A user's adapter gets every key that is not one of ours. */
function adapterKeysIn(settings: Settings, { declaredKeys }: ResolvedStore): string[] {
  const ours = new Set([...declaredKeys, ...workloads.flatMap(({ options }) => keysOf(options))]);
  return Object.keys(settings).filter((key) => !ours.has(key));
}

function rejectIdleShards(spec: RunSpec): void {
  const [most, shards = 1] = [
    splitsEpisodes(spec) ? limits.shardsOfEpisodes : groupsOf(spec).length * spec.seeds.count,
    spec.shard?.count,
  ];
  if (shards > most)
    throw new Error(`there is work for ${most} shards at most, not ${shards}; use fewer, or more --runs`);
}

async function resolveWith(
  typed: RunRequest,
  scenario: Scenario | undefined,
  observer: BuildObserver,
): Promise<RunSpec> {
  const { libraries, request } = await resolveLibraries(typed, scenario);
  rejectMixedCode(typed);
  const programs = await resolvePrograms(valuesOf(typed.program));
  const definitions = definitionsOf(request, scenario);
  const settings = settingsOf(request, scenario, definitions[0]);
  if (programs.length > 0) rejectSharedLock(settings);
  const required = [...new Set(request.require)];
  rejectUnknownGuarantees(
    required,
    definitions.map(({ judge }) => judge),
  );

  const bare = await resolveStore(
    request,
    { ...ttlOfPrograms(programs), ...settings },
    definitions.some(({ clients }) => clients?.takeLeases),
  );
  const clients = resolveClients(request, settings, bare.spec.timing, [...libraries, ...programs]);
  const drivers = await driversOf(clients, bare.spec, request);
  const adapterKeys = [
    ...keysOf(adapterOptions),
    ...clients.flatMap(({ code }) =>
      code.kind === 'library' ? Object.keys(code.settings) : adapterKeysIn(settings, bare),
    ),
  ];
  const store = { ...bare, drivers, settingKeys: [...bare.settingKeys, ...(hasAdapter(request) ? adapterKeys : [])] };
  const isSuite = (request.workload ?? request.program ?? scenario) === undefined;
  const inputs = { request, settings, store, scenario };
  const runs = isSuite
    ? resolveSuite(definitions, inputs)
    : { workloads: resolveWorkload(definitions[0], inputs, false), leftOut: [] };
  rejectIdleSettings(settings, runs.workloads);
  if (runs.workloads.some((run) => run.clients < clients.length))
    throw new Error('two versions need --clients 2 or more');
  const named = runs.workloads.flatMap(({ faults }) => faults.filter((name) => request.nemesis?.includes(name)));
  const why = needsAbility('server-clocks', named) && store.faultFacts.cannotApply?.['server-clocks'];
  if (why) observer.note(`the clocks of the servers cannot be moved: ${why}`);
  if (!hasAdapter(request))
    for (const { name, reason } of runs.leftOut) observer.note(`the suite leaves out ${name}: ${reason}`);

  const { expect } = request;
  const spec: RunSpec = {
    store: store.spec,
    clients,
    settings,
    suite: isSuite,
    ...runs,
    scenario: scenario && {
      file: request.scenario!,
      faults: scenario.faults,
      steps: scenario.steps,
      settingKeys: Object.keys(scenario.set),
    },
    seeds: seedsOf(request),
    shard: request.shard,
    expect,
    expectations: expect === undefined ? [] : await readExpectations(expect, { workloads, faults: allFaults }),
    require: required,
    // Shrinking relies on a run that repeats exactly. A suite's table and a drafted file must show all that broke.
    shrink: store.spec.host === 'simulation' && !isSuite && !request.drafting,
    out: request.out ?? defaults.out,
    chosen: chosenIn(typed),
  };
  rejectIdleShards(spec);
  return spec;
}

/**
 * Checks all that the user typed, looks up every name and applies every default. Throws, with a message for the user,
 * before anything is started.
 */
export async function resolve(typed: RunRequest, observer = unobserved): Promise<RunSpec> {
  const issue = numbers.safeParse(typed).error?.issues[0];
  if (issue) throw new RangeError(`${issue.path.join('.')}: ${issue.message}`);
  const scenario = await scenarioOf(typed);
  return resolveWith(typed, scenario, observer).catch((error: unknown) => {
    const inFile =
      error instanceof BadSetting && error.key in (scenario?.set ?? {}) && !(error.key in settingsIn(typed));
    throw inFile ? scenario!.errorAt(['set', error.key], error.problem) : error;
  });
}
