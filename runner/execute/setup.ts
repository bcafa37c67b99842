import type { Testbed } from '../../cluster/testbed.ts';
import { runFormat, type RunSetup } from '../../results/store/run-record.ts';
import { argumentsOf } from '../spec/again.ts';
import { launcher } from '../spec/launcher.ts';
import type { ResolvedWorkload } from '../spec/resolve/workload.ts';
import { type RunSpec, specOfRun } from '../spec/run-spec.ts';
import type { Plan } from './plan.ts';
import type { Trial } from './trials.ts';

/** What `run.json` says of one run before it starts. A plan that was saved or shrunk overrules the spec. */
export function setupOf(
  whole: RunSpec,
  { spec: workload, definition }: ResolvedWorkload,
  { round, seed }: Trial,
  { server }: Testbed,
  plan: Plan | undefined,
): RunSetup {
  const used = round.faults.map(({ name }) => name);
  const spec = specOfRun(whole, { ...workload, faults: used }, seed, definition.judge.guarantees);
  const { backend, host, nodes } = spec.store;
  return {
    format: runFormat,
    startedAt: new Date().toISOString(),
    backend,
    server,
    host,
    workload: workload.name,
    bug: workload.bug,
    model: definition.judge.name,
    seed,
    nodes,
    clients: plan?.clients ?? workload.clients,
    durationSeconds: plan?.durationSeconds ?? workload.durationSeconds,
    settings: spec.settings,
    remarks: definition.remarks?.(workload.options),
    shrunkFrom: plan?.shrunkFrom,
    nemesis: plan?.shrunkFrom
      ? { used: used.filter((name) => plan.turns.some(({ fault }) => fault === name)), requested: [] }
      : { used, requested: spec.chosen.includes('nemesis') ? used : [] },
    launcher: launcher(),
    command: argumentsOf(spec, definition.underFaults),
    spec,
  };
}
