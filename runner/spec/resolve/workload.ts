import type { Fault } from '../../../nemesis/fault.ts';
import { lengthOf, millisecondsOf, scheduleOf } from '../../../nemesis/script.ts';
import type { Workload } from '../../../workloads/workload.ts';
import { defaults } from '../defaults.ts';
import type { RunRequest } from '../request.ts';
import type { WorkloadSpec } from '../run-spec.ts';
import { nemesisFaults, scenarioFaults } from './faults.ts';
import { anyOf } from './names.ts';
import type { Scenario } from './scenario.ts';
import { keysOf, parseSettings, type Settings } from './settings.ts';
import type { ResolvedStore } from './store.ts';

/** A workload's part of the spec, with the code that its names stand for. */
export interface ResolvedWorkload {
  spec: WorkloadSpec;
  definition: Workload;
  faults: readonly Fault[];
}

/** What is settled before the workloads are resolved. */
export interface WorkloadInputs {
  request: RunRequest;
  settings: Settings;
  store: ResolvedStore;
  scenario?: Scenario;
}

function clientsOf({ name, actors }: Workload, { request, scenario }: WorkloadInputs): number {
  const { usual = defaults.clients, least = 1, most = Infinity } = actors?.clients ?? {};
  const clients = request.clients ?? scenario?.clients ?? usual;
  if (clients < least || clients > most)
    throw new Error(`${name} runs with ${least} to ${most} clients, not ${clients}`);
  return clients;
}

/** The TTL of a run and how long it lasts. A scenario lasts two TTLs longer than its faults, unless it says otherwise. */
function paceOf(workload: Workload, options: unknown, { request, store, scenario }: WorkloadInputs) {
  const { host, timing } = store.spec;
  const usual = { ttlMs: timing.ttlMs, durationSeconds: defaults.durationSeconds };
  const pace = workload.pace?.(options, timing, host === 'simulation' ? 'virtual' : 'real') ?? usual;
  const { ttlMs } = pace;
  if (request.duration !== undefined) return { ttlMs, durationSeconds: request.duration };
  if (!scenario) return pace;
  const { faults, duration = { ms: lengthOf(scheduleOf(faults, ttlMs)) + 2 * ttlMs } } = scenario;
  return { ttlMs, durationSeconds: millisecondsOf(duration, ttlMs) / 1000 };
}

function rejectUnknownBug({ name, bugs }: Workload, bug: string | undefined): void {
  if (bug === undefined || bugs.includes(bug)) return;
  throw new Error(
    `the workload ${name} has no bug "${bug}"; ${bugs.length > 0 ? `choose ${anyOf(bugs)}` : 'it has none'}`,
  );
}

export function resolveWorkload(definition: Workload, inputs: WorkloadInputs): ResolvedWorkload {
  const { request, settings, store, scenario } = inputs;
  const { name, underFaults } = definition;
  const options = parseSettings(definition.options, settings);
  const clients = clientsOf(definition, inputs);
  const chosen = scenario
    ? scenarioFaults(scenario, store, definition, clients)
    : nemesisFaults(request.nemesis, store, definition);
  if (!underFaults && request.workload !== undefined && request.nemesis?.length) {
    throw new Error(`the workload ${name} runs without faults; leave out --nemesis`);
  }
  rejectUnknownBug(definition, request.bug);

  const faults = underFaults ? chosen : [];
  const read = [...store.settingKeys, ...keysOf(definition.options)];
  const spec = {
    name,
    bug: request.bug,
    options,
    settingKeys: Object.keys(settings).filter((key) => read.includes(key)),
    faults: faults.map((fault) => fault.name),
    clients,
    ...paceOf(definition, options, inputs),
  };
  return { spec, definition, faults };
}
