import { lengthOf, millisecondsOf, scheduleOf } from '../../nemesis/script.ts';
import { runFormat, type RunSetup } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';
import { defaults } from '../spec/defaults.ts';
import { parseSettings, type RunRequest, settingsFor } from '../spec/request.ts';
import type { Target } from '../spec/target.ts';
import type { Testbed } from '../../cluster/testbed.ts';
import type { Trial } from './trials.ts';

export const clientsOf = ({ clients }: Pick<RunRequest, 'clients'>, { actors }: Workload): number =>
  clients ?? actors?.clients.usual ?? defaults.clients;

/** The TTL of a run, and how long it lasts unless the user says. A scenario lasts two TTLs longer than its faults. */
export function paceOf(request: RunRequest, { host, timing }: Testbed, workload: Workload) {
  const usual = { ttlMs: timing.ttlMs, durationSeconds: defaults.durationSeconds };
  const time = host === 'simulation' ? 'virtual' : 'real';
  const { ttlMs, durationSeconds } = workload.pace?.(parseSettings(workload.options, request), timing, time) ?? usual;
  if (!request.script) return { ttlMs, durationSeconds };
  const { cues, duration = { ms: lengthOf(scheduleOf(cues, ttlMs)) + 2 * ttlMs } } = request.script;
  return { ttlMs, durationSeconds: millisecondsOf(duration, ttlMs) / 1000 };
}

/** Describes one run of a request, with the command that repeats that run alone. */
export function setupOf(
  request: RunRequest,
  target: Target,
  testbed: Testbed,
  workload: Workload,
  { faults, seed }: Trial,
): RunSetup {
  const { bug, scenario, plan } = request;
  const { host, server } = testbed;
  const clients = clientsOf(request, workload);
  const usualSeconds = paceOf(request, testbed, workload).durationSeconds;
  const durationSeconds = request.durationSeconds ?? usualSeconds;
  const settings = settingsFor([target.options, workload.options], request);
  const used = faults.map(({ name }) => name);
  const faultFlags = scenario === undefined ? ['--nemesis', used.join(',') || 'none'] : ['--scenario', scenario];
  return {
    format: runFormat,
    startedAt: new Date().toISOString(),
    backend: target.backend,
    server,
    host,
    workload: workload.name,
    bug,
    model: workload.judge.name,
    seed,
    nodes: target.nodes,
    clients: plan?.clients ?? clients,
    durationSeconds: plan?.durationSeconds ?? durationSeconds,
    settings,
    remarks: workload.remarks?.(parseSettings(workload.options, request)),
    shrunkFrom: plan?.shrunkFrom,
    nemesis: plan?.shrunkFrom
      ? { used: used.filter((name) => plan.turns.some(({ fault }) => fault === name)), requested: [] }
      : { used, requested: request.nemesis === undefined && scenario === undefined ? [] : used },
    command: [
      'run',
      ...target.flags,
      ...Object.entries(settings).flatMap(([key, value]) => ['--set', `${key}=${value}`]),
      ...['--workload', workload.name].concat(workload.underFaults ? faultFlags : []),
      ...(bug === undefined ? [] : ['--bug', bug]),
      ...(clients === clientsOf({}, workload) && scenario === undefined ? [] : ['--clients', String(clients)]),
      ...(durationSeconds === usualSeconds ? [] : ['--duration', String(durationSeconds)]),
      '--seed',
      String(seed),
    ],
  };
}
