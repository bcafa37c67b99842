import { z } from 'zod';
import type { RunContext, Testbed } from '../../../cluster/testbed.ts';
import { allFaults } from '../../../nemesis/faults.ts';
import { readExpectations } from '../../../results/gate/expectations.ts';
import { rejectUnknownGuarantees } from '../../../results/gate/required.ts';
import type { Expectation } from '../../../results/store/run-record.ts';
import { election } from '../../../workloads/election/workload.ts';
import type { Workload } from '../../../workloads/workload.ts';
import { suite } from '../../../workloads/workloads.ts';
import { workloads } from '../../catalogue.ts';
import type { Plan } from '../../run/plan.ts';
import type { BuildObserver } from '../../libraries/cache.ts';
import { defaults, limits, randomSeed } from '../defaults.ts';
import type { RunRequest } from '../request.ts';
import type { ChoosableFlag, RunSpec, SeedsSpec } from '../run-spec.ts';
import { resolveAdapter } from './adapter.ts';
import { resolveLibrary } from './library.ts';
import { named } from '../names.ts';
import { type Round, roundsOf } from './rounds.ts';
import { readScenario, type Scenario } from './scenario.ts';
import { BadSetting, keysOf, rejectUnknownSettings, type Settings, settingsIn } from '../settings.ts';
import { hasAdapter, isSimulated, resolveStore } from './store.ts';
import { type ResolvedWorkloads, resolveSuite } from './suite.ts';
import { resolveWorkload } from './workload.ts';

/** A spec, together with what cannot be saved: the code that its names stand for, and the way to the store. */
export interface ResolvedRun extends ResolvedWorkloads {
  spec: RunSpec;
  /** What is run for each seed. */
  rounds: readonly Round[];
  /** What the file of accepted violations says. */
  expectations: readonly Expectation[];
  open(this: void, context: RunContext, seed: number): Promise<Testbed>;
  /** A saved run's plan, which a replay runs in the place of the one that the seed would draw. */
  plan?: Plan;
}

/** What a replay takes from the run's folder. The first release saved no spec. */
export interface SavedInputs {
  plan: Plan;
  spec?: RunSpec;
}

const unobserved: BuildObserver = { progress() {}, note() {}, interrupted: new AbortController().signal };

const upTo = (most: number) => z.int().min(1).max(most);

const numbers = z.object({
  nodes: upTo(limits.nodes).optional(),
  clients: upTo(limits.clients).optional(),
  duration: z.number().positive().max(limits.seconds).optional(),
  seed: z.int().min(0).max(limits.seed).optional(),
  runs: upTo(limits.runs).optional(),
});

/** A replay has the scenario's faults in its plan, and must work when the file is gone. */
function scenarioIn({ turns }: Plan, { workload }: RunRequest): Scenario {
  const scripted = turns.map(({ fault, holdMs }) => ({ fault, hold: { ms: holdMs } }));
  return { workload: workload!, set: {}, faults: scripted, errorAt: (_, problem) => new Error(problem) };
}

async function scenarioOf(request: RunRequest, plan?: Plan): Promise<Scenario | undefined> {
  if (request.scenario === undefined) return undefined;
  if (request.nemesis !== undefined) throw new Error('a scenario names its own faults; leave out --nemesis');
  const scenario = plan ? scenarioIn(plan, request) : await readScenario(request.scenario);
  if ((request.workload ?? scenario.workload) !== scenario.workload) {
    const problem = `the scenario is for ${scenario.workload}, not for --workload ${request.workload}`;
    throw scenario.errorAt(['workload'], problem);
  }
  return scenario;
}

function definitionsOf(request: RunRequest, scenario: Scenario | undefined): readonly Workload[] {
  const name = request.workload ?? scenario?.workload;
  if (name !== undefined) return [named('workload', workloads, name)];
  if (request.library !== undefined) return [election];
  if (request.bug !== undefined) throw new Error('--bug needs the --workload that has the bug');
  // Whether an adapter has `campaign` is known only once it has started.
  return hasAdapter(request) ? [...suite, election] : suite;
}

/** The workloads that a request may run. It starts nothing and reaches no store. */
export const workloadsOf = async (request: RunRequest): Promise<readonly Workload[]> =>
  definitionsOf(request, await scenarioOf(request));

/** A flag wins over the scenario, and the scenario over the flaw of the simulated store that a bug needs. */
function settingsOf(request: RunRequest, scenario: Scenario | undefined, { storeFlaws }: Workload): Settings {
  const flaws = isSimulated(request) && !hasAdapter(request) ? storeFlaws?.[request.bug ?? ''] : undefined;
  return { ...flaws, ...scenario?.set, ...settingsIn(request) };
}

function seedsOf({ seed, runs, shard, drafting }: RunRequest, plan: Plan | undefined): SeedsSpec {
  const first = seed ?? randomSeed();
  if (drafting && (seed ?? runs ?? shard) === undefined) {
    return { first, count: limits.draftingSeeds, order: 'until-no-new-kind' };
  }
  return { first, count: runs ?? 1, order: plan ? 'repeat' : 'until-violation' };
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
  };
  return (Object.keys(chosen) as ChoosableFlag[]).filter((flag) => chosen[flag]);
}

async function resolveWith(
  typed: RunRequest,
  scenario: Scenario | undefined,
  observer: BuildObserver,
  saved: SavedInputs | undefined,
): Promise<ResolvedRun> {
  const plan = saved?.plan;
  const { library, request } = await resolveLibrary(typed, scenario, observer);
  const definitions = definitionsOf(request, scenario);
  const settings = settingsOf(request, scenario, definitions[0]);
  const required = [...new Set(request.require)];
  rejectUnknownGuarantees(
    required,
    definitions.map(({ judge }) => judge),
  );

  const bare = await resolveStore(request, settings, saved?.spec?.store.file);
  const { adapter, store } = hasAdapter(request)
    ? resolveAdapter(request, settings, bare, library && Object.keys(library.settings))
    : { store: bare };
  rejectUnknownSettings([...store.settingKeys, ...definitions.flatMap(({ options }) => keysOf(options))], settings);
  const isSuite = (request.workload ?? scenario) === undefined;
  const inputs = { request, settings, store, scenario };
  const resolved = isSuite
    ? resolveSuite(definitions, inputs)
    : { workloads: [resolveWorkload(definitions[0], inputs)] };

  const spec: RunSpec = {
    store: store.spec,
    adapter,
    library,
    settings,
    suite: isSuite,
    workloads: resolved.workloads.map((workload) => workload.spec),
    scenario: scenario && { file: request.scenario!, faults: scenario.faults, settingKeys: Object.keys(scenario.set) },
    seeds: seedsOf(request, plan),
    shard: request.shard,
    expect: request.expect,
    require: required,
    // Shrinking relies on a run that repeats exactly. A suite's table and a drafted file must show all that broke.
    shrink: store.spec.host === 'simulation' && !isSuite && !plan && !request.drafting,
    out: request.out ?? defaults.out,
    chosen: chosenIn(typed),
  };
  const rounds = roundsOf(spec, resolved.workloads);
  const expectations =
    spec.expect === undefined ? [] : await readExpectations(spec.expect, { workloads, faults: allFaults });
  const faults = spec.workloads.flatMap((workload) => workload.faults);
  return { spec, ...resolved, rounds, expectations, plan, open: (context, seed) => store.open(context, seed, faults) };
}

/**
 * Checks all that the user typed, looks up every name and applies every default. Throws, with a message for the user,
 * before anything is started. `saved` makes it a replay.
 */
export async function resolve(typed: RunRequest, observer = unobserved, saved?: SavedInputs): Promise<ResolvedRun> {
  const issue = numbers.safeParse(typed).error?.issues[0];
  if (issue) throw new RangeError(`${issue.path.join('.')}: ${issue.message}`);
  const scenario = await scenarioOf(typed, saved?.plan);
  return resolveWith(typed, scenario, observer, saved).catch((error: unknown) => {
    const inFile =
      error instanceof BadSetting && error.key in (scenario?.set ?? {}) && !(error.key in settingsIn(typed));
    throw inFile ? scenario!.errorAt(['set', error.key], error.problem) : error;
  });
}
