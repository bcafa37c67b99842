import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { withLeases } from '../adapters/cas-leases.ts';
import type { AdapterContext, ElectorContext, ElectorFactory, Store } from '../adapters/contract.ts';
import type { Method } from './answers.ts';
import { messageOf } from './describe.ts';
import type { Launcher } from './instance.ts';
import { boundedLog } from './log.ts';
import { emptyTallies, Supervised, type CallTally } from './supervised.ts';
import { prefixed } from '../adapters/prefixed.ts';
import type { ClientConnection } from '../cluster/testbed.ts';
import type { Clock } from '../nemesis/clock.ts';
import type { Heal, Link } from '../nemesis/cluster.ts';
import { ElectorSupervisor, type LaunchedElector } from './elector-supervisor.ts';
import type { FaultTimes } from './fault-times.ts';
import type { KeyPrefix } from './key-prefix.ts';
import { ProcessServices } from './process-services.ts';
import type { AdapterTestbed } from './user-adapter.ts';

/** One client as a run has it: ours or a user's, on its link. */
export interface RunConnection {
  /** Its keys are under the run's prefix. An elector's client has no methods here. */
  store: Store;
  /** Whose lease logic `store` has. */
  leases?: 'adapter' | 'built-on-cas';
  link: Link;
  electors?: ElectorSupervisor;
  /** Stops the client's own process, where it has one. */
  pause?(this: void): Heal;
  /** Aborts, with a `Malfunction`, when a user's adapter breaks its side of the contract. */
  malfunction?: AbortSignal;
  /** How the calls of each method of a user's adapter have ended. */
  tallies?: ReadonlyMap<Method, CallTally>;
  /** How much a user's adapter has sent through its link. Absent where it finds its own store. */
  sent?(this: void): number;
  close(): Promise<void>;
}

/** What the clients of one run have in common. */
export interface ClientSetting {
  testbed: AdapterTestbed;
  /** It runs at the pace of the run's clock, but may have started earlier. */
  clock: Clock;
  prefix: KeyPrefix;
  faults: FaultTimes;
}

/** What a workload of electors adds to that. */
export interface ElectorSetting {
  /** The elector to run if the user has given no adapter. */
  builtIn?: ElectorFactory;
  seed: number;
  /** How long `context.store` waits for a reply. */
  timeoutMs: number;
  ttlMs?: number;
  movableClock: boolean;
}

/** The start of 2030: what a simulated wall clock shows at first. */
const simulatedEpochMs = Date.UTC(2030, 0);

function contextOf(
  { store, addresses }: ClientConnection,
  services: ProcessServices,
  setting: ClientSetting,
): AdapterContext {
  const { testbed, clock, prefix } = setting;
  const ours = store.get && withLeases(services.storeOn(prefixed(store, prefix.store)), () => clock.now());
  return {
    endpoints: addresses?.endpoints ?? [],
    routes: addresses?.routes ?? {},
    options: { ...testbed.adapterOptions, ...testbed.adapter?.settings },
    clock: services.clock,
    store: ours as AdapterContext['store'],
  };
}

/** What is kept about a user's adapter for one client, over all its restarts. */
function monitoringOf(id: number, { link, addresses }: ClientConnection, { testbed }: ClientSetting) {
  const { log, progress } = testbed.adapter!;
  progress(`starting the adapter for client c${id}`);
  const hasBackend = addresses !== undefined || testbed.host === 'simulation';
  const sent = hasBackend ? () => link.sent!() : undefined;
  return { log: boundedLog((text) => log(`c${id}-adapter`, text)), tallies: emptyTallies(), sent };
}

/** Closes the connection if no client comes of it. */
async function onConnection(
  connecting: Promise<ClientConnection>,
  start: (connection: ClientConnection) => Promise<Omit<RunConnection, 'link'>>,
): Promise<RunConnection> {
  const connection = await connecting;
  try {
    const client = await start(connection);
    return { ...client, link: connection.link, close: () => client.close().then(() => connection.close()) };
  } catch (error) {
    await connection.close();
    throw error;
  }
}

function workloadStore(store: Store, { prefix, clock }: ClientSetting): Pick<RunConnection, 'store' | 'leases'> {
  const own = prefixed(store, prefix.store);
  const leased = withLeases(own, () => clock.now());
  return { store: leased, leases: leased === own ? 'adapter' : 'built-on-cas' };
}

/** Connects a client that a workload calls as a store. */
export function connectStore(id: number, setting: ClientSetting): Promise<RunConnection> {
  const { testbed, clock } = setting;
  const { adapter } = testbed;
  return onConnection(testbed.connect(id), async (connection) => {
    if (!adapter) return { ...workloadStore(connection.store, setting), close: async () => {} };
    const { log, tallies, sent } = monitoringOf(id, connection, setting);
    const services = new ProcessServices(clock, () => Date.now());
    // A store's adapter may clone its context, for a worker, and so what is not plain data is left out of copies.
    const hidden = { enumerable: false };
    const context = Object.defineProperties(contextOf(connection, services, setting), { clock: hidden, store: hidden });
    const supervised = new Supervised(adapter.launchers.store, context, adapter.limits, log, { tallies, sent });
    const close = () => supervised.close().then(() => services.kill());
    const store = await supervised.start(adapter.interrupted).catch((error: unknown) => {
      services.kill();
      throw error;
    });
    const { malfunction, instance } = supervised;
    return { ...workloadStore(store, setting), pause: instance.pause, malfunction, tallies, sent, close };
  });
}

function launchBuiltIn(factory: ElectorFactory, context: AdapterContext): LaunchedElector {
  return { start: async () => factory(context as ElectorContext), kill: async () => {}, close: async () => {} };
}

async function simulatedLauncher(id: number, seed: number, { adapter }: AdapterTestbed, log: (text: string) => void) {
  const generator = xoroshiro128plus(~seed);
  for (let jumps = 0; jumps <= id; jumps++) generator.jump();
  const { launchers, limits, interrupted } = adapter!;
  const launcherOn = await launchers.simulated!({ events: { log, malfunction: log }, limits, interrupted }).catch(
    (cause: unknown) => {
      throw new Error(`the adapter could not start: ${messageOf(cause)}`, { cause });
    },
  );
  return launcherOn(() => uniformFloat64(generator));
}

/** Connects a client that runs an elector. On a real store its first process is started here, ahead of the run. */
export function connectElector(id: number, setting: ClientSetting, election: ElectorSetting): Promise<RunConnection> {
  const { testbed, clock, prefix, faults } = setting;
  const { adapter } = testbed;
  const simulated = testbed.host === 'simulation';
  return onConnection(testbed.connect(id, election.timeoutMs, election.ttlMs), async (connection) => {
    const { log, ...monitoring } = adapter ? monitoringOf(id, connection, setting) : { log: () => {} };
    const launcher: Launcher | undefined =
      adapter &&
      (simulated ? await simulatedLauncher(id, election.seed, testbed, log) : adapter.launchers.elector(election));
    const electors = new ElectorSupervisor({
      clock,
      wallTime: simulated ? () => simulatedEpochMs + clock.now() : () => Date.now(),
      prefix: prefix.elector,
      restartMs: Math.max(adapter?.limits.startupMs ?? 0, 2 * (adapter?.limits.hangMs ?? 0)),
      onServicesAlone: simulated || !adapter,
      launch(services, stalled) {
        const context = contextOf(connection, services, setting);
        if (!adapter) return launchBuiltIn(election.builtIn!, context);
        return new Supervised(launcher!, context, adapter.limits, log, {
          ...monitoring,
          stalled,
          faultWithin: (ms) => faults.within(ms),
          after: (ms, callback) => clock.after(ms, callback),
        });
      },
    });
    if (adapter && !simulated) await electors.prepare(adapter.interrupted);
    return {
      store: {},
      electors,
      pause: () => electors.pause(),
      malfunction: electors.malfunction,
      ...monitoring,
      // Virtual time has stopped by now, so nothing there can be waited for.
      close: async () => (simulated ? electors.kill() : electors.close()),
    };
  });
}
