import { touchOnlyServers } from '../../nemesis/choose.ts';
import { partsOf } from '../../nemesis/faults.ts';
import { msOf } from '../../nemesis/schedule.ts';
import { runFormat, type RunSetup } from '../../results/store/run-record.ts';
import { workloadNamed } from '../catalogue.ts';
import { remarksOnTtl } from '../libraries/timing.ts';
import { argumentsOf } from '../spec/again.ts';
import { adapterNameOf, type RunSpec } from '../spec/run-spec.ts';
import type { Plan } from './plan.ts';

/** A shard's plan or a shrunk one may lack some of the faults. None that a shrunk one keeps was asked for by name. */
function nemesisOf({ workloads: [{ faults }], chosen, shard }: RunSpec, plan: Plan): RunSetup['nemesis'] {
  const shrunkTo = plan.shrunkFrom && new Set(plan.faults.map(({ fault }) => fault));
  const whatIsLeft = (name: string) =>
    partsOf(name)
      .filter((part) => shrunkTo?.has(part))
      .join('+');
  const used = shrunkTo
    ? [...new Set(faults.map(whatIsLeft))].filter((name) => name !== '')
    : faults.filter((name) => !shard || plan.faults.some(({ fault }) => fault === name));
  const onServers = [...new Set(used.flatMap(partsOf))].filter((name) => touchOnlyServers([name]));
  return { used, requested: chosen.includes('nemesis') && !shrunkTo ? used : [], onServers };
}

/** What `run.json` says that the run's spec does not. */
export interface Surroundings extends Pick<RunSetup, 'server' | 'prefix' | 'launcher'> {
  /** Whether the command makes no other run, so that this one must meet `--require` by itself. */
  alone: boolean;
}

/** What `run.json` says of one run before it starts. A plan that was shrunk overrules the spec. */
export function setupOf(
  { spec, plan, attempt }: { spec: RunSpec; plan: Plan; attempt?: number },
  { server, prefix, launcher, alone }: Surroundings,
): RunSetup {
  const { clients, store, expectations } = spec;
  const { backend, host, nodes } = store;
  const [workload] = spec.workloads;
  const definition = workloadNamed(workload.name);
  return {
    format: runFormat,
    startedAt: new Date().toISOString(),
    backend,
    server,
    prefix,
    host,
    workload: workload.name,
    bug: workload.bug,
    model: definition.judge.name,
    seed: spec.seeds.first,
    attempt,
    nodes,
    clients: plan.clients,
    durationSeconds: msOf(plan.duration, workload.timing) / 1000,
    settings: spec.settings,
    [clients.every(({ code }) => code.kind === 'library') ? 'library' : 'adapter']: adapterNameOf(spec),
    remarks: [...(definition.remarks?.(workload.options) ?? []), ...remarksOnTtl(clients, workload.timing.ttlMs)],
    shrunkFrom: plan.shrunkFrom,
    nemesis: nemesisOf(spec, plan),
    required: alone && spec.require.length > 0 ? spec.require : undefined,
    expectations: expectations.length > 0 ? expectations : undefined,
    launcher,
    command: argumentsOf(spec, definition.faults !== false),
    spec,
  };
}
