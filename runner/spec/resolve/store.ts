import { z } from 'zod';
import { spell } from '../../../adapters/address.ts';
import type { Backend, BackendUse, Timing } from '../../../adapters/backend.ts';
import { parseAllow } from '../../../cluster/client-host/allow.ts';
import { accessOf } from '../../../cluster/external/access.ts';
import { measureTiming } from '../../../cluster/external/testbed.ts';
import { chooseHost, hosts } from '../../../cluster/hosts.ts';
import { memory } from '../../../cluster/simulated/backend.ts';
import { nodeNames } from '../../../cluster/testbed.ts';
import type { Driver } from '../../../clients/driver.ts';
import type { FaultFacts } from '../../../nemesis/choose.ts';
import { anyOf } from '../../../nemesis/lists.ts';
import { defaults } from '../defaults.ts';
import { named } from '../names.ts';
import type { RunRequest } from '../request.ts';
import type { StoreSpec } from '../run-spec.ts';
import { keysOf, milliseconds, parseSettings, type Settings } from '../settings.ts';
import { resolveBackend } from './backend.ts';

/** The store under test, and what the later steps of resolving must know of it. */
export interface ResolvedStore {
  spec: StoreSpec;
  /** The `--set` keys that have an effect on it. */
  settingKeys: string[];
  /** Those, and the keys of its backend that have none in this run. */
  declaredKeys: string[];
  /** What faults can reach here, and what the store claims to survive. */
  faultFacts: Pick<FaultFacts, 'nodes' | 'survives' | 'cannotApply'> & Partial<Pick<FaultFacts, 'lacks'>>;
  /** Those of the run's clients, once they are resolved. */
  drivers?: readonly Driver[];
}

type PlacedStore = Pick<ResolvedStore, 'faultFacts'> &
  Pick<StoreSpec, 'host' | 'nodes' | 'timing' | 'access' | 'allow'>;

/** The `--set` keys of every store. Each replaces what the backend says. */
export const timingOptions = z.object({
  'ttl-ms': milliseconds.optional().describe('the length of the leases that workloads ask for'),
  'failover-ms': milliseconds
    .optional()
    .describe('how long the store may take to serve again once every fault is healed'),
});

export const hasAdapter = ({ adapter, adapterCommand, library, program }: RunRequest): boolean =>
  (adapter ?? adapterCommand ?? library ?? program) !== undefined;

export const isSimulated = (request: RunRequest): boolean =>
  request.backend === memory.name || (request.backend === undefined && !hasAdapter(request));

const placesServers = ({ nodes, host = defaults.host }: RunRequest): boolean =>
  nodes !== undefined || host !== defaults.host;

function sizeOf({ name, sizes }: Pick<Backend, 'name' | 'sizes'>, { nodes = sizes[0] }: RunRequest): number {
  if (!sizes.includes(nodes)) throw new Error(`${name} runs with --nodes ${anyOf(sizes.toSorted((a, b) => a - b))}`);
  return nodes;
}

const allowedBy = ({ allow }: RunRequest) => allow?.map((typed) => spell(parseAllow(typed)));

/** The host that `--host` names, or the first on which the servers can start here. */
export async function hostFor(
  backend: Backend,
  options: unknown,
  nodes: number,
  name = defaults.host,
): Promise<string> {
  const candidates = name === defaults.host ? hosts : [named('host', hosts, name)];
  return (await chooseHost(candidates, backend.name, backend.recipe(options, nodes), nodes)).name;
}

/** Real servers that Fencepost starts. */
async function started(backend: Backend, options: unknown, request: RunRequest): Promise<PlacedStore> {
  const sizes = backend.sizesFor?.(options, hasAdapter(request)) ?? backend.sizes;
  const nodes = sizeOf({ ...backend, sizes }, request);
  return {
    host: await hostFor(backend, options, nodes, request.host),
    nodes,
    timing: backend.timing(options, nodes),
    allow: allowedBy(request),
    faultFacts: { nodes: nodeNames(nodes), ...backend.faults?.(options, nodes) },
  };
}

/** A cluster that the user runs. Its timing depends on how far away it is. */
async function external(backend: Backend, options: unknown, request: RunRequest): Promise<PlacedStore> {
  if (!backend.remote) throw new Error(`${backend.name} cannot be used with --endpoint`);
  if (placesServers(request)) {
    throw new Error('--nodes and --host are for a cluster that Fencepost starts; leave them out with --endpoint');
  }
  const { saved, ...access } = accessOf(request, backend.remote);
  const servers =
    'Fencepost never disturbs the servers behind --endpoint, so choose faults of clients or of their links';
  return {
    host: 'external',
    nodes: access.endpoints.length,
    timing: await measureTiming(backend, options, access),
    access: saved,
    allow: allowedBy(request),
    faultFacts: { nodes: [], lacks: { servers } },
  };
}

async function real(request: RunRequest, settings: Settings, use: BackendUse): Promise<ResolvedStore> {
  const { backend, file } = await resolveBackend(request.backend, settings);
  if (backend.needsAdapter && !hasAdapter(request)) {
    throw new Error(
      `Fencepost has no client of its own for ${backend.name}; add --adapter, --adapter-command or --program`,
    );
  }
  const options = parseSettings(backend.options, settings);
  const { faultFacts, ...placed } = await (request.endpoint ? external : started)(backend, options, request);
  const declaredKeys = keysOf(backend.options);
  const idle = backend.idleOptions?.(options, use) ?? [];
  return {
    spec: { backend: backend.name, backendFlag: request.backend, file, options, ...placed },
    settingKeys: declaredKeys.filter((key) => !idle.includes(key)),
    declaredKeys,
    faultFacts,
  };
}

function simulated(request: RunRequest, settings: Settings, { ourLeases }: BackendUse): ResolvedStore {
  if ((request.host ?? defaults.host) !== defaults.host) {
    throw new Error('memory is simulated and needs no --host; add a real --backend');
  }
  const { name } = memory;
  const nodes = sizeOf(memory, request);
  const options = parseSettings(memory.options, settings);
  return {
    spec: { backend: name, backendFlag: name, host: 'simulation', nodes, options, timing: memory.timing() },
    settingKeys: keysOf(memory.options).filter((key) => ourLeases || key !== 'tokens'),
    declaredKeys: keysOf(memory.options),
    faultFacts: { nodes: nodeNames(nodes), ...memory.faults(options, nodes) },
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
    declaredKeys: [],
    faultFacts: { nodes: [], lacks: { servers: outOfReach, link: outOfReach } },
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
  const isConfined = endpoint ? request.program : request.backend && !isSimulated(request) && hasAdapter(request);
  if (request.allow?.length && !isConfined) {
    throw new Error(
      '--allow is for an adapter on a real cluster that Fencepost starts, or for a program; no other client is kept from any address',
    );
  }
}

/** `takeLeases`: whether the clients of some workload of the run do. */
export async function resolveStore(
  request: RunRequest,
  settings: Settings,
  takeLeases: boolean,
): Promise<ResolvedStore> {
  // A module may use our client, as `context.store`. A command, a library or a program has only its own.
  const ourClient = (request.adapterCommand ?? request.library ?? request.program) === undefined;
  const use = { external: !!request.endpoint, ourClient, ourLeases: ourClient && (takeLeases || hasAdapter(request)) };
  rejectStrayEndpointFlags(request);
  const isReal = (request.backend ?? request.endpoint) !== undefined;
  const store = await (isSimulated(request) ? simulated : isReal ? real : adaptersOwn)(request, settings, use);
  const { takeoverTtls, ...timing } = store.spec.timing;
  const { 'ttl-ms': ttlMs = timing.ttlMs, 'failover-ms': failoverMs = timing.failoverMs } = parseSettings(
    timingOptions,
    settings,
  );
  const takeover = takeoverTtls === undefined ? {} : { takeoverMs: takeoverTtls * ttlMs + (timing.takeoverMs ?? 0) };
  return {
    ...store,
    spec: { ...store.spec, timing: { ...timing, ttlMs, failoverMs, ...takeover } },
    settingKeys: [...store.settingKeys, ...keysOf(timingOptions)],
  };
}
