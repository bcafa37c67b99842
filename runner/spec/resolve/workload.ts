import { chooseFaults, type ChosenFault, chosenFaults, unaffectedIn } from '../../../nemesis/choose.ts';
import { cycleMsOf } from '../../../nemesis/draw.ts';
import { lengthOf, ms, msOf } from '../../../nemesis/schedule.ts';
import type { Pace, Workload } from '../../../workloads/workload.ts';
import { defaults, limits } from '../defaults.ts';
import type { RunRequest } from '../request.ts';
import type { WorkloadSpec } from '../run-spec.ts';
import { faultFactsOf, faultsOfNodes, scenarioFaults } from './faults.ts';
import { anyOf } from '../../../nemesis/lists.ts';
import { isPlain, type Scenario } from './scenario.ts';
import { BadSetting, keysOf, parseSettings, type Settings } from '../settings.ts';
import { misfitInSteps } from './steps.ts';
import type { ResolvedStore } from './store.ts';

/** What is settled before the workloads are resolved. */
export interface WorkloadInputs {
  request: RunRequest;
  settings: Settings;
  store: ResolvedStore;
  scenario?: Scenario;
}

/** By one client, in a workload that gives no estimate of its own. */
const usualCallsPerTtl = 40;

function clientsOf(
  { name, clients: own, episodes }: Workload,
  options: unknown,
  { request, scenario }: WorkloadInputs,
): number {
  const { usual = defaults.clients, least: fewest = 1, most = Infinity } = own?.count ?? {};
  const further = own?.further?.(options) ?? 0;
  const least = fewest + further;
  const ofEpisode = scenario && isPlain(scenario) ? undefined : episodes?.clients;
  const clients = request.clients ?? scenario?.clients ?? (ofEpisode ?? usual) + further;
  if (clients >= least && clients <= most) return clients;
  const problem = `${further > 0 ? 'with these options ' : ''}${name} runs with ${least} to ${most} clients, not ${clients}`;
  throw request.clients === undefined && scenario ? scenario.errorAt(['clients'], problem) : new Error(problem);
}

/** A run's timing and how long it lasts. A scenario lasts two TTLs longer than its faults, unless it says otherwise. */
function paceOf(
  workload: Workload,
  options: unknown,
  faults: ChosenFault[],
  clients: number,
  inputs: WorkloadInputs,
): Pace {
  const { request, settings, store, scenario } = inputs;
  const time = store.spec.host === 'simulation' ? 'virtual' : 'real';
  const own = workload.pace?.(options, { timing: store.spec.timing, time, faults, clients });
  const timing = own?.timing ?? store.spec.timing;
  const { ttlMs } = timing;
  const callsPerSecond = (usualCallsPerTtl * clients * 1000) / ttlMs;
  const pace = { timing, durationSeconds: defaults.durationSeconds, callsPerSecond, ...own };
  if ('ttl-ms' in settings && ttlMs !== store.spec.timing.ttlMs) {
    const problem = `ttl-ms has no effect, since ${workload.name} has a TTL of its own here; set ttl`;
    throw new BadSetting(`--set ${problem}`, 'ttl-ms', problem);
  }
  if (request.duration !== undefined) return { ...pace, durationSeconds: request.duration };
  if (scenario) {
    const { duration = ms(lengthOf(scenario.faults, pace.timing) + 2 * ttlMs) } = scenario;
    return { ...pace, durationSeconds: msOf(duration, pace.timing) / 1000 };
  }
  if (workload.episodes || faults.length < 2) return pace;
  // Random faults that are shortened to fit the run may no longer outlast a lease.
  const cycleSeconds = Math.min(Math.ceil(cycleMsOf(faults, pace.timing) / 1000), 2 * pace.durationSeconds);
  return { ...pace, durationSeconds: Math.max(pace.durationSeconds, cycleSeconds) };
}

/** Refuses a run whose history could not be judged within the memory limit. */
function rejectLongHistory(name: string, pace: Pace, scenario: Scenario | undefined): void {
  const { timing, durationSeconds, callsPerSecond: perSecond } = pace;
  // A scenario's faults all take place, however short the duration.
  const seconds = Math.max(durationSeconds, lengthOf(scenario?.faults ?? [], timing) / 1000);
  if (perSecond * seconds <= limits.operations) return;
  const millions = (operations: number): string => `${Number((operations / 1e6).toFixed(1))} million`;
  const longest = Math.floor(limits.operations / perSecond);
  const shorter = scenario ? `a scenario of at most ${longest} s` : `a --duration of at most ${longest}`;
  throw new Error(
    `${name} would make about ${millions(perSecond * seconds)} operations in this run, and ` +
      `${millions(limits.operations)} is the most that can be judged in memory; give fewer --clients, or ${shorter} ` +
      'and more --runs',
  );
}

function rejectUnknownBug({ name, bugs: known = {} }: Workload, bug: string | undefined): void {
  const bugs = Object.keys(known);
  if (bug === undefined || bugs.includes(bug)) return;
  throw new Error(
    `the workload ${name} has no bug "${bug}"; ${bugs.length > 0 ? `choose ${anyOf(bugs)}` : 'it has none'}`,
  );
}

/** The workload's runs: one with all its faults, or in the suite one without faults and one under each. */
export function resolveWorkload(definition: Workload, inputs: WorkloadInputs, suite: boolean): WorkloadSpec[] {
  const { request, settings, store, scenario } = inputs;
  const { name } = definition;
  const underFaults = definition.faults !== false;
  const options = parseSettings(definition.options, settings);
  const clients = clientsOf(definition, options, inputs);
  const facts = faultFactsOf(store, definition, clients, !scenario && !request.nemesis);
  const chosen = scenario ? scenarioFaults(scenario, facts) : chooseFaults(request.nemesis, facts);
  if (!underFaults && request.workload !== undefined && request.nemesis?.length) {
    throw new Error(`the workload ${name} runs without faults; leave out --nemesis`);
  }
  if (!underFaults && scenario?.faults.length) {
    throw scenario.errorAt(['faults'], `the workload ${name} runs without faults; write faults: []`);
  }
  const misfit = scenario?.steps !== undefined && misfitInSteps(scenario.steps, definition, options, clients);
  if (misfit) {
    const problem = `these are not steps that ${name} can take with ${clients} clients; leave out "steps"`;
    throw scenario.errorAt(['steps', ...misfit], problem);
  }
  rejectUnknownBug(definition, request.bug);
  const unaffected = unaffectedIn(request.nemesis ?? (scenario ? faultsOfNodes(scenario) : []), facts);

  const settingKeys = [...store.settingKeys, ...keysOf(definition.options)];
  const all = underFaults ? chosen : [];
  return (suite ? [[], ...all.map((fault) => [fault])] : [all]).map((faults) => {
    const pace = paceOf(definition, options, chosenFaults(faults, unaffected), clients, inputs);
    // A workload without faults runs once through, whatever the duration, and so do episodes.
    if (underFaults && (scenario || !definition.episodes)) rejectLongHistory(name, pace, scenario);
    const { timing, durationSeconds } = pace;
    return { name, bug: request.bug, options, settingKeys, faults, unaffected, clients, timing, durationSeconds };
  });
}
