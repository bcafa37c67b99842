import type { Backend, Timing } from '../../../adapters/backend.ts';
import { tcpService } from '../../../adapters/tcp-service.ts';
import { realClock } from '../../../cluster/clock.ts';
import { accessOf } from '../../../cluster/external/access.ts';
import { measureTiming, useExternalCluster } from '../../../cluster/external/testbed.ts';
import { chooseHost, hosts } from '../../../cluster/hosts.ts';
import { launch } from '../../../cluster/servers/testbed.ts';
import { memory } from '../../../cluster/simulated/backend.ts';
import { nodeNames, type RunContext, type Testbed } from '../../../cluster/testbed.ts';
import type { FaultFacts } from '../../../nemesis/choose.ts';
import { noLink } from '../../../nemesis/cluster.ts';
import { defaults } from '../defaults.ts';
import type { RunRequest } from '../request.ts';
import type { StoreSpec } from '../run-spec.ts';
import { resolveBackend } from './backend.ts';
import { anyOf } from '../../../nemesis/lists.ts';
import { named } from '../names.ts';
import { keysOf, parseSettings, type Settings } from '../settings.ts';

/** The store under test, and the means to start or reach it. */
export interface ResolvedStore {
  spec: StoreSpec;
  /** The `--set` keys that it reads. */
  settingKeys: string[];
  /** What faults can reach here, and what the store claims to survive. */
  faultFacts: Pick<FaultFacts, 'nodes' | 'outOfReach' | 'survives' | 'cannotApply' | 'cannotApplyToElectors'>;
  /** `faults` are all that its runs will meet, since some must be prepared before the servers start. */
  open(this: void, context: RunContext, seed: number, faults?: readonly string[]): Promise<Testbed>;
}

export const hasAdapter = ({ adapter, adapterCommand }: RunRequest): boolean =>
  (adapter ?? adapterCommand) !== undefined;

const placesServers = ({ nodes, host = defaults.host }: RunRequest): boolean =>
  nodes !== undefined || host !== defaults.host;

function sizeOf({ name, sizes }: Pick<Backend, 'name' | 'sizes'>, { nodes = sizes[0] }: RunRequest): number {
  if (!sizes.includes(nodes)) throw new Error(`${name} runs with --nodes ${anyOf(sizes.toSorted((a, b) => a - b))}`);
  return nodes;
}

function simulated(request: RunRequest, settings: Settings): ResolvedStore {
  if ((request.host ?? defaults.host) !== defaults.host) {
    throw new Error('memory is simulated and needs no --host; add a real --backend');
  }
  const nodes = sizeOf(memory, request);
  const options = parseSettings(memory.options, settings);
  return {
    spec: {
      backend: memory.name,
      backendFlag: memory.name,
      host: 'simulation',
      nodes,
      options,
      timing: memory.timing(),
    },
    settingKeys: keysOf(memory.options),
    faultFacts: { nodes: nodeNames(nodes), ...memory.faults(options, nodes) },
    open: async (_, seed) => (await import('../../../cluster/simulated/testbed.ts')).simulate(nodes, options, seed),
  };
}

/** Real servers that Fencepost starts. */
async function started(backend: Backend, request: RunRequest, settings: Settings): Promise<ResolvedStore> {
  const { name } = backend;
  const nodes = sizeOf(backend, request);
  const options = parseSettings(backend.options, settings);
  const automatic = (request.host ?? defaults.host) === defaults.host;
  const candidates = automatic ? hosts : [named('host', hosts, request.host!)];
  const host = await chooseHost(candidates, name, backend.recipe(options, nodes), nodes);
  return {
    spec: { backend: name, host: host.name, nodes, options, timing: backend.timing(options, nodes) },
    settingKeys: keysOf(backend.options),
    faultFacts: { nodes: nodeNames(nodes), ...backend.faults?.(options, nodes) },
    open(context, _seed, faults) {
      if (automatic) context.note(`${name} runs on the ${host.name} host`);
      context.progress(`starting ${name} on the ${host.name} host`);
      return launch({ host, backend, options, nodes, faults, ...context });
    },
  };
}

/** A cluster that the user runs. Its timing depends on how far away it is. */
async function external(backend: Backend, request: RunRequest, settings: Settings): Promise<ResolvedStore> {
  const { name, remote } = backend;
  if (!remote) throw new Error(`${name} cannot be used with --endpoint`);
  if (placesServers(request)) {
    throw new Error('--nodes and --host are for a cluster that Fencepost starts; leave them out with --endpoint');
  }
  const options = parseSettings(backend.options, settings);
  const { flags: accessFlags, ...access } = accessOf(request, remote);
  const nodes = access.endpoints.length;
  const timing = await measureTiming({ ...backend, remote }, options, access);
  return {
    spec: { backend: name, host: 'external', nodes, options, timing, accessFlags },
    settingKeys: keysOf(backend.options),
    faultFacts: {
      nodes: [],
      outOfReach: {
        servers:
          'Fencepost never disturbs the servers behind --endpoint, so choose client-pause, client-cut or lost-reply',
      },
    },
    open: (context) => useExternalCluster({ ...backend, remote }, options, access, context),
  };
}

/** The store that an adapter finds for itself, of which we know nothing. */
function adaptersOwn(request: RunRequest): ResolvedStore {
  if (placesServers(request)) {
    throw new Error('--nodes and --host describe a cluster that Fencepost starts; add --backend');
  }
  const timing: Timing = { timeoutMs: 500, ttlMs: 1000, electionMs: 0, failoverMs: 7000 };
  const outOfReach = 'the adapter finds its own store, out of our reach, so add --backend';
  return {
    spec: { backend: 'adapter', host: 'external', nodes: 0, options: {}, timing },
    settingKeys: [],
    faultFacts: { nodes: [], outOfReach: { servers: outOfReach, links: outOfReach } },
    open: async () => ({
      host: 'external',
      server: "the adapter's own store",
      timing,
      connect: async () => ({ store: {}, link: noLink, close: async () => {} }),
      time: (work) => work(realClock()),
      close: async () => {},
    }),
  };
}

/** Keeps a run from quietly going to another store than the one that the user meant. */
function rejectStrayEndpointFlags(request: RunRequest): void {
  const { endpoint, user, passwordFile, cacert, cert, key } = request;
  if (endpoint && isSimulated(request)) {
    throw new Error('--endpoint needs --backend etcd, redis or nacos to say what listens there, or an adapter');
  }
  if (!endpoint && (user ?? passwordFile ?? cacert ?? cert ?? key) !== undefined) {
    throw new Error('--user, --password-file, --cacert, --cert and --key need --endpoint');
  }
}

export const isSimulated = (request: RunRequest): boolean =>
  request.backend === memory.name || (request.backend === undefined && !hasAdapter(request));

/** `savedFile` is the backend file of a run that is replayed. */
export async function resolveStore(
  request: RunRequest,
  settings: Settings,
  savedFile?: unknown,
): Promise<ResolvedStore> {
  rejectStrayEndpointFlags(request);
  if (isSimulated(request)) return simulated(request, settings);
  if (request.backend === undefined && !request.endpoint) return adaptersOwn(request);
  const { backend: known, file } =
    request.backend === undefined
      ? { backend: tcpService }
      : await resolveBackend(request.backend, settings, savedFile);
  if (known.needsAdapter && !hasAdapter(request)) {
    throw new Error(`Fencepost has no client of its own for ${known.name}; add --adapter or --adapter-command`);
  }
  const backend = hasAdapter(request) ? { ...known, sizes: known.sizesForAdapters ?? known.sizes } : known;
  const store = await (request.endpoint ? external : started)(backend, request, settings);
  return { ...store, spec: { ...store.spec, backendFlag: request.backend, file } };
}
