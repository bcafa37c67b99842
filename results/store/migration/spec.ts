// The spec that `replay` loads. The second release saved one of another shape, and the first saved only a command.
import { parseArgs } from 'node:util';
import type { RunSetup } from '../run-record.ts';

type OldSetup = Omit<RunSetup, 'format'>;

interface OldSpec {
  store: { timing: object; accessFlags?: string[]; [field: string]: unknown };
  workloads: { ttlMs: number; [field: string]: unknown }[];
  seeds: { first: number; count: number };
  adapter?: { kind: string; source?: string; startupMs: number; hangMs: number };
  library?: { name: string; version: string };
  [field: string]: unknown;
}

/** Each flag of a saved command, with the words that follow it. */
function flagsIn(args: string[]): Record<string, string[] | undefined> {
  const flags: Record<string, string[]> = {};
  let words: string[] = [];
  for (const token of parseArgs({ args, strict: false, tokens: true }).tokens) {
    if (token.kind === 'option') words = flags[token.name] = [];
    else if (token.kind === 'positional') words.push(token.value);
  }
  return flags;
}

function firstReleaseTiming({ backend, host, nodes, settings }: OldSetup) {
  const redlock = settings.lock === 'redlock';
  const [timeoutMs, ttlMs, electionMs, failoverMs] = {
    memory: [500, 1000, 500, 3000],
    etcd: [500, 1000, 1000, 15_000],
    redis: nodes > 1 && !redlock ? [500, 1000, 3000, 30_000] : [redlock ? 150 : 500, 1000, 500, 10_000],
    nacos: nodes > 1 ? [2000, 2000, 10_000, 30_000] : [2000, 2000, 2000, 15_000],
  }[backend] ?? [500, 1000, 0, 7000];
  const timing = { timeoutMs, ttlMs, electionMs, failoverMs };
  const remote = host === 'external' &&
    nodes > 0 && { timeoutMs: Math.max(timeoutMs, 1000), ttlMs: 2 * Math.max(timeoutMs, 1000) };
  return { ...timing, ...remote };
}

const workloadDefaults = { keys: 3, think: 15, rules: 'corrected', partitions: 3, tasks: 40, selector: 'earliest' };
const storeDefaults = {
  store: 'sound',
  tokens: 'on',
  wait: 0,
  lock: 'primary',
  client: 'http',
  namespace: 'fencepost',
};

/** What the first release's command meant, by the defaults that it had. */
function firstReleaseSpec(run: OldSetup): OldSpec {
  const { backend, host, nodes, settings, workload: name, bug, clients, durationSeconds, seed, command } = run;
  const flags = flagsIn(command);
  const options = {
    ...workloadDefaults,
    ...storeDefaults,
    reads: backend === 'nacos' ? 'consistent' : 'linearizable',
    ...settings,
  };
  const timing = firstReleaseTiming(run);
  const isProtocol = !['contract', 'cas', 'ownership', 'watch'].includes(name);
  const ttlMs = isProtocol ? Number(settings.ttl ?? (host === 'simulation' ? 15_000 : timing.ttlMs)) : timing.ttlMs;
  const [kind, source] = flags.adapter ? ['module', flags.adapter[0]] : ['command', flags['adapter-command']?.[0]];
  const hangMs = Number(settings['hang-ms'] ?? 2 * timing.electionMs + 3 * timing.ttlMs + timing.failoverMs);
  return {
    store: {
      backend,
      backendFlag: flags.backend?.[0],
      host,
      nodes,
      options,
      timing,
      accessFlags: flags.endpoint && command,
    },
    adapter:
      source === undefined ? undefined : { kind, source, startupMs: Number(settings['startup-ms'] ?? 30_000), hangMs },
    settings,
    suite: false,
    workloads: [
      {
        name,
        bug,
        options,
        settingKeys: Object.keys(settings),
        faults: run.nemesis.used,
        clients,
        ttlMs,
        durationSeconds,
      },
    ],
    scenario: flags.scenario && { file: flags.scenario[0], faults: [], settingKeys: [] },
    seeds: { first: seed, count: 1 },
    require: [],
    chosen: ['nemesis', ...['nodes', 'host', 'clients', 'duration'].filter((flag) => flags[flag])],
  };
}

function accessOf(args: string[]) {
  const { endpoint, user, 'password-file': file, cacert, cert, key } = flagsIn(args);
  return { endpoint, user: user?.[0], passwordFile: file?.[0], cacert: cacert?.[0], cert: cert?.[0], key: key?.[0] };
}

function clientOf(adapter: OldSpec['adapter'], library: OldSpec['library'], settings: unknown) {
  const { kind = 'built-in', source, startupMs = 30_000, hangMs = 10_000 } = adapter ?? {};
  const code = { kind, [kind === 'command' ? 'command' : 'path']: source };
  const named = library
    ? { name: `${library.name}@${library.version}`, code: { kind: 'library', ...library } }
    : { name: source ?? kind, code };
  return { ...named, settings, limits: { startupMs, hangMs } };
}

export function migrateSpec(run: OldSetup): unknown {
  const {
    store: { accessFlags, ...store },
    workloads,
    seeds,
    adapter,
    library,
    ...spec
  } = (run.spec as OldSpec | undefined) ?? firstReleaseSpec(run);
  return {
    ...spec,
    store: { ...store, access: accessFlags && accessOf(accessFlags) },
    workloads: workloads.map(({ ttlMs, ...workload }) => ({
      ...workload,
      unaffected: {},
      timing: { ...store.timing, ttlMs },
    })),
    clients: [clientOf(adapter, library, spec.settings)],
    leftOut: [],
    seeds: { first: seeds.first, count: seeds.count, until: 'violation' },
    expectations: run.expectations ?? [],
  };
}
