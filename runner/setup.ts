import { runFormat, type RunSetup } from '../results/run-record.ts';
import type { Workload } from '../workloads/workload.ts';
import { defaults } from './defaults.ts';
import { parseSettings, type RunRequest, settingsFor } from './request.ts';
import type { Subject } from './subject.ts';
import type { Testbed } from './testbed.ts';
import type { Trial } from './trials.ts';

/** Describes one run of a request, with the command that repeats that run alone. */
export function setupOf(
  request: RunRequest,
  subject: Subject,
  { host, server }: Testbed,
  workload: Workload,
  { faults, seed }: Trial,
): RunSetup {
  const { clients, bug } = request;
  const usualSeconds = workload.durationSeconds?.(parseSettings(workload.options, request)) ?? defaults.durationSeconds;
  const durationSeconds = request.durationSeconds ?? usualSeconds;
  const settings = settingsFor([subject.options, workload.options], request);
  const used = faults.map(({ name }) => name);
  return {
    format: runFormat,
    startedAt: new Date().toISOString(),
    backend: subject.backend,
    server,
    host,
    workload: workload.name,
    bug,
    model: workload.judge.name,
    seed,
    nodes: subject.nodes,
    clients,
    durationSeconds,
    settings,
    nemesis: { used, requested: request.nemesis === undefined ? [] : used },
    command: [
      'run',
      ...subject.flags,
      ...Object.entries(settings).flatMap(([key, value]) => ['--set', `${key}=${value}`]),
      ...['--workload', workload.name].concat(workload.underFaults ? ['--nemesis', used.join(',') || 'none'] : []),
      ...(bug === undefined ? [] : ['--bug', bug]),
      ...(clients === defaults.clients ? [] : ['--clients', String(clients)]),
      ...(durationSeconds === usualSeconds ? [] : ['--duration', String(durationSeconds)]),
      '--seed',
      String(seed),
    ],
  };
}
