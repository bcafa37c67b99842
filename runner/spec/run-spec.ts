import { join } from 'node:path';
import type { Timing } from '../../adapters/backend.ts';
import type { BackendFile } from '../../adapters/file/schema.ts';
import type { Unaffected } from '../../nemesis/choose.ts';
import type { PlannedFault } from '../../nemesis/schedule.ts';
import type { ClientSpec } from '../../clients/spec.ts';
import type { ExternalRequest } from '../../cluster/external/access.ts';
import type { Expectation } from '../../results/store/run-record.ts';
import { workloadNamed } from '../catalogue.ts';

/**
 * Everything that decides what a command runs: complete, validated, plain data, without secrets. It is saved with each
 * run, and the `Again` command, `replay` and the comparison of shards derive from it.
 */
export interface RunSpec {
  store: StoreSpec;
  /** Client `i` of a run uses entry `i`, modulo the length. */
  clients: ClientSpec[];
  /** The `--set` pairs as typed, with those that a scenario or a bug adds. */
  settings: Record<string, string>;
  /** The suite makes a run for each workload and fault. Otherwise there is one workload, which meets all its faults. */
  suite: boolean;
  /** One for each run that a seed makes. */
  workloads: WorkloadSpec[];
  /** The suite's workloads that cannot run as asked. That is an error only if the user's adapter supports one. */
  leftOut: { name: string; reason: string }[];
  /** A fixed schedule of faults, in the place of a random one. `settingKeys` are those that its file sets. */
  scenario?: { file: string; faults: PlannedFault[]; steps?: unknown; settingKeys: string[] };
  seeds: SeedsSpec;
  /** Which share of the runs this command makes. Shards count from 1. */
  shard?: { index: number; count: number };
  /** The file of accepted violations. */
  expect?: string;
  /** What that file says. */
  expectations: Expectation[];
  /** The guarantees that some run must hold or break. */
  require: string[];
  /** Whether a new violation is shrunk to a smaller run. */
  shrink: boolean;
  /** The folder in which the command gets a new folder. */
  out: string;
  /** Which of these the user chose. The `Again` command leaves out the others, since they resolve the same way again. */
  chosen: ChoosableFlag[];
}

export type ChoosableFlag = 'nodes' | 'host' | 'nemesis' | 'clients' | 'duration' | 'out' | 'seed';

export interface StoreSpec {
  /** A backend's name, or `adapter` where the adapter finds its own store. */
  backend: string;
  /** What `--backend` takes for it: its name, or the path of its file. Absent where the flag is left out. */
  backendFlag?: string;
  /** What the backend file said. */
  file?: BackendFile;
  /** `simulation`, `namespaces`, `containers` or `external`. */
  host: string;
  nodes: number;
  /** The backend's options, with their defaults. */
  options: unknown;
  timing: Timing;
  /** For a cluster that the user runs: `--endpoint` and the flags that go with it, less the password. */
  access?: ExternalRequest;
  /** For a cluster that we start: each `HOST:PORT` that a client may reach besides it. */
  allow?: string[];
}

export interface WorkloadSpec {
  name: string;
  bug?: string;
  /** The workload's options, with their defaults. */
  options: unknown;
  /** The `--set` keys that have an effect on this run, given or not. */
  settingKeys: string[];
  faults: string[];
  unaffected: Unaffected;
  clients: number;
  /** The store's, with the workload's own TTL. */
  timing: Timing;
  durationSeconds: number;
}

export interface SeedsSpec {
  first: number;
  /** The most that are tried. */
  count: number;
  /** Seeds count up from `first`, until one has a new violation or several in a row show no further kind of one. */
  until: 'violation' | 'no-new-kind';
}

/** What the user's adapters or libraries are known by. Absent if all clients are Fencepost's own. */
export const adapterNameOf = ({ clients }: Pick<RunSpec, 'clients'>): string | undefined =>
  clients.every(({ code }) => code.kind === 'built-in') ? undefined : clients.map(({ name }) => name).join(' and ');

/** Whether the spec makes one run, whose folder then stands alone. */
export const isSingle = ({ suite, seeds, shard }: RunSpec): boolean =>
  !suite && seeds.count === 1 && shard === undefined;

/** Whether each shard makes every run, with its own share of the episodes. Otherwise it makes its share of the runs. */
export const splitsEpisodes = ({ suite, scenario, workloads }: RunSpec): boolean =>
  !suite && !scenario && workloadNamed(workloads[0].name).episodes !== undefined;

/** The spec that makes one run of a larger spec alone. */
export function specOfRun(spec: RunSpec, workload: WorkloadSpec, seed: number): RunSpec {
  const { guarantees } = workloadNamed(workload.name).judge;
  return {
    ...spec,
    settings: Object.fromEntries(Object.entries(spec.settings).filter(([key]) => workload.settingKeys.includes(key))),
    suite: false,
    workloads: [workload],
    leftOut: [],
    seeds: { first: seed, count: 1, until: 'violation' },
    expectations: spec.expectations.filter((entry) => entry.workload === workload.name),
    shard: splitsEpisodes(spec) ? spec.shard : undefined,
    require: spec.require.filter((name) => guarantees.includes(name)),
  };
}

/** The folder of one run, in or as the command's folder `dir`. */
export function folderOf(spec: RunSpec, dir: string, { name, faults }: WorkloadSpec, seedIndex: number): string {
  if (isSingle(spec)) return dir;
  const fault = spec.suite ? [faults[0] ?? 'none'] : [];
  return join(dir, [name, ...fault, ...(spec.seeds.count > 1 ? [seedIndex + 1] : [])].join('-'));
}

/** The same text for every shard of one suite. Each shard may have a seed, a host and servers of its own. */
export function fingerprintOf({ store, clients, settings, workloads, scenario, seeds }: RunSpec): string {
  return JSON.stringify({
    backend: store.backend,
    nodes: store.host === 'external' ? undefined : store.nodes,
    adapter: adapterNameOf({ clients }),
    scenario: scenario?.file,
    settings,
    workloads: workloads.map(({ name, bug, faults, clients: count, durationSeconds }) =>
      [name, bug, ...faults, `${count} clients`, `${durationSeconds} s`].filter(Boolean).join(' '),
    ),
    runs: seeds.count,
  });
}
