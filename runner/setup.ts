import type { Fault } from '../nemesis/fault.ts';
import { runFormat, type RunSetup } from '../results/run-record.ts';
import type { Workload } from '../workloads/workload.ts';
import { defaults } from './defaults.ts';
import { type RunRequest, settingsFor } from './request.ts';
import type { Subject } from './subject.ts';
import type { Testbed } from './testbed.ts';

/** Describes one run of a request, with the command that repeats that run alone. */
export function setupOf(
  request: RunRequest,
  subject: Subject,
  { host, server }: Testbed,
  workload: Workload,
  faults: readonly Fault[],
): RunSetup {
  const { seed, clients, durationSeconds } = request;
  const settings = settingsFor([subject.options, workload.options], request);
  const used = faults.map(({ name }) => name);
  return {
    format: runFormat,
    startedAt: new Date().toISOString(),
    backend: subject.backend,
    server,
    host,
    workload: workload.name,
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
      ...(clients === defaults.clients ? [] : ['--clients', String(clients)]),
      ...(durationSeconds === defaults.durationSeconds ? [] : ['--duration', String(durationSeconds)]),
      '--seed',
      String(seed),
    ],
  };
}
