import { z } from 'zod';
import type { Backend, Connection, Timing } from '../../adapters/backend.ts';
import { backends } from '../../adapters/backends.ts';
import type { AdapterContext, Store } from '../../adapters/contract.ts';
import { asCommand } from '../../adapters/custom/command.ts';
import type { Launcher } from '../../adapters/custom/instance.ts';
import { inProcess } from '../../adapters/custom/module.ts';
import { Supervised } from '../../adapters/custom/supervised.ts';
import { memory } from '../../cluster/simulated/backend.ts';
import { pastFailover } from '../../nemesis/fault.ts';
import { realClock } from '../../cluster/clock.ts';
import { ProxyLink } from '../../cluster/proxy/link.ts';
import { named, parseSettings, type RunRequest } from './request.ts';
import type { Target } from './target.ts';
import type { RunContext } from '../../cluster/testbed.ts';
import type { ClientConnection, Testbed } from '../../cluster/testbed.ts';

const milliseconds = z.coerce.number().int().min(100).max(3_600_000);

const limits = z.object({
  'startup-ms': milliseconds.default(30_000).describe('how long one client of the adapter may take to start'),
  'hang-ms': milliseconds.optional().describe('how long a call may stay open before the adapter is said to hang'),
  'ttl-ms': milliseconds.optional().describe('the length of the leases that the workloads ask for'),
});

const unreachable = (): never => {
  throw new Error('an adapter that finds its own store has no link of ours');
};

/** Stands for the store that an adapter finds for itself, of which we know nothing. */
const ownStore: Target = {
  backend: 'adapter',
  nodes: 0,
  options: z.object({}),
  flags: [],
  whyUnsupported: ({ strikes }) =>
    strikes === 'clients' || strikes === 'actors'
      ? undefined
      : 'the adapter finds its own store, out of our reach, so add --backend',
  shared: true,
  open: async () => ({
    host: 'external',
    server: "the adapter's own store",
    timing: { timeoutMs: 500, ttlMs: 1000, electionMs: 0, failoverMs: 7000 },
    connect: async () => ({ store: {}, link: { cut: unreachable, loseReplies: unreachable }, close: async () => {} }),
    time: (work) => work(realClock()),
    close: async () => {},
  }),
};

/** What takes the place of our own client in a connection, until the user's is started on its connection. */
interface Vacancy extends Store {
  connection?: Connection;
}

const vacated = (backend: Backend): Backend => ({
  ...backend,
  sizes: backend.sizesForAdapters ?? backend.sizes,
  connect: async (connection): Promise<Vacancy> => ({ connection }),
});

function contextOf({ store, link }: ClientConnection, { settings }: RunRequest): AdapterContext {
  const { connection } = store as Vacancy;
  const dialled = connection?.endpoints.map((address) => connection.route(address)) ?? [];
  return {
    endpoints: dialled.map(({ host, port }) => `${host}:${port}`),
    routes: link instanceof ProxyLink ? link.routes() : {},
    options: { ...settings },
  };
}

function occupied(testbed: Testbed, launch: Launcher, request: RunRequest, context: RunContext): Testbed {
  const chosen = parseSettings(limits, request);
  const timing: Timing = { ...testbed.timing, ttlMs: chosen['ttl-ms'] ?? testbed.timing.ttlMs };
  // A schedule stretches a fault to less than twice its length.
  const hangMs = chosen['hang-ms'] ?? 2 * pastFailover(timing) + timing.failoverMs;
  const patience = { startupMs: chosen['startup-ms'], hangMs };
  return {
    ...testbed,
    timing,
    async connect(client) {
      context.progress(`starting the adapter for client c${client}`);
      const connection = await testbed.connect(client);
      const log = (text: string): void => context.log(`c${client}-adapter`, text);
      const adapter = new Supervised(launch, contextOf(connection, request), patience, log);
      const store = await adapter.start(context.interrupted).catch(async (error: unknown) => {
        await connection.close();
        throw error;
      });
      const close = () => adapter.close().then(() => connection.close());
      const { pause, malfunction, tallies } = adapter;
      return { store, link: connection.link, pause, malfunction, tallies, close };
    },
  };
}

function launcherOf({ adapter, adapterCommand }: RunRequest): { launch: Launcher; flags: string[] } {
  if (adapter === undefined)
    return { launch: asCommand(adapterCommand!), flags: ['--adapter-command', adapterCommand!] };
  if (adapterCommand !== undefined) throw new Error('give --adapter or --adapter-command, not both');
  return { launch: inProcess(adapter), flags: ['--adapter', typeof adapter === 'string' ? adapter : 'YOUR-MODULE'] };
}

/** A user's adapter: in the place of a backend's client, or alone. `subjectOn` makes the target of a backend. */
export async function adapterSubject(
  request: RunRequest,
  subjectOn: (backend: Backend) => Promise<Target>,
): Promise<Target> {
  const { launch, flags } = launcherOf(request);
  parseSettings(limits, request);
  if (request.backend === memory.name) {
    throw new Error('memory is a simulation, which no adapter can reach; choose another --backend, or leave it out');
  }
  const backend = request.backend === undefined ? undefined : named('backend', backends, request.backend);
  if (!backend && (request.nodes !== undefined || request.host !== 'auto')) {
    throw new Error('--nodes and --host describe a cluster that Fencepost starts; add --backend');
  }
  const base = backend ? await subjectOn(vacated(backend)) : ownStore;
  // Any key may mean something to the adapter.
  const given = Object.fromEntries(Object.keys(request.settings).map((key) => [key, z.string()]));
  return {
    ...base,
    options: z.object({ ...given, ...base.options.shape, ...limits.shape }),
    flags: [...base.flags, ...flags],
    open: async (context, seed) => occupied(await base.open(context, seed), launch, request, context),
  };
}
