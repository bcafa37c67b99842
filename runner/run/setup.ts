import type { Testbed } from '../../cluster/testbed.ts';
import { touchOnlyServers } from '../../nemesis/choose.ts';
import { partsOf } from '../../nemesis/faults.ts';
import { runFormat, type RunSetup } from '../../results/store/run-record.ts';
import { argumentsOf } from '../spec/again.ts';
import type { ResolvedWorkload } from '../spec/resolve/workload.ts';
import { isSingle, type RunSpec, specOfRun } from '../spec/run-spec.ts';
import type { Plan } from './plan.ts';

/** A shrunk plan may have lost some of the faults, and none that it keeps was asked for by name. */
function nemesisOf({ workloads: [{ faults }], chosen }: RunSpec, plan: Plan | undefined): RunSetup['nemesis'] {
  const shrunkTo = plan?.shrunkFrom && new Set(plan.turns.map(({ fault }) => fault));
  const whatIsLeft = (name: string) =>
    partsOf(name)
      .filter((part) => shrunkTo?.has(part))
      .join('+');
  const used = shrunkTo ? [...new Set(faults.map(whatIsLeft))].filter((name) => name !== '') : faults;
  const onServers = [...new Set(used.flatMap(partsOf))].filter((name) => touchOnlyServers([name]));
  return { used, requested: chosen.includes('nemesis') && !shrunkTo ? used : [], onServers };
}

/** What `run.json` says of one run before it starts. A plan that was saved or shrunk overrules the spec. */
export function setupOf(
  whole: RunSpec,
  { spec: workload, definition }: ResolvedWorkload,
  seed: number,
  { server }: Testbed,
  plan: Plan | undefined,
  launcher: string[],
): RunSetup {
  const spec = specOfRun(whole, workload, seed, definition.judge.guarantees);
  const {
    library,
    store: { backend, host, nodes },
  } = spec;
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
    library: library && `${library.name}@${library.version}`,
    remarks: definition.remarks?.(workload.options),
    shrunkFrom: plan?.shrunkFrom,
    nemesis: nemesisOf(spec, plan),
    required: isSingle(whole) && spec.require.length > 0 ? spec.require : undefined,
    launcher,
    command: argumentsOf(spec, definition.underFaults),
    spec,
  };
}
