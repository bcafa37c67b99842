import { setMaxListeners } from 'node:events';
import type { Timing } from '../../adapters/backend.ts';
import { withLeases } from '../../adapters/cas-leases.ts';
import type { Store } from '../../adapters/contract.ts';
import { wrapMethods } from '../../adapters/methods.ts';
import { prefixed } from '../../adapters/prefixed.ts';
import { type ClientSetting, ConnectedClient } from '../../clients/connected-client.ts';
import { type Driver, lackedByAny, type Lacks } from '../../clients/driver.ts';
import { FaultTimes } from '../../clients/fault-times.ts';
import { newKeyPrefix } from '../../clients/key-prefix.ts';
import { copiesTriedOut, tryOut } from '../../clients/program/try-out.ts';
import type { RunContext, Testbed } from '../../cluster/testbed.ts';
import { needsAbility } from '../../nemesis/choose.ts';
import type { RunSetup } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';
import { commandProbe, type StoreProbe, writeProbe } from './recording/store-stalls.ts';

/** The code that a command's clients run, and whoever is told of them. */
export interface Clients {
  drivers: readonly Driver[];
  context: RunContext;
}

/** The clients of one run, all started. */
export interface RunConnections extends Pick<ClientSetting, 'prefix' | 'faults' | 'recordsStalls'> {
  all: readonly ConnectedClient[];
  /** What the workload calls for each: the methods that all of them have, with leases on their CAS if need be. */
  stores: readonly Store[];
  /** Whose lease logic `stores` have. */
  leases: 'adapter' | 'built-on-cas';
  /** What cannot be done to some of them. */
  lacks: Lacks;
  storeProbe?: StoreProbe;
  /** Starts as many clients again, while the run goes on. They join `all`. */
  startMore(): Promise<ConnectedClient[]>;
  close(): Promise<unknown>;
}

/** What one run asks of its clients. */
type Demand = Pick<ClientSetting, 'use' | 'seed' | 'movableClock'> & { count: number; timing: Timing };

/** An elector's `store` waits so long for a reply that one which is held for two TTLs still arrives. */
const replyWaitTtls = 3;

async function connect(testbed: Testbed, { drivers, context }: Clients, demand: Demand): Promise<RunConnections> {
  const { use, count, timing } = demand;
  const clock = await testbed.time(async (started) => started);
  const lacks = lackedByAny(drivers, use);
  // An election's judge allows for each stall, and its faults hold replies back for longer than others do.
  const [recordsStalls, patience] = use.elector
    ? [!lacks['measure-stalls'], [Math.max(timing.timeoutMs, replyWaitTtls * timing.ttlMs), timing.ttlMs]]
    : [false, []];
  const [prefix, faults] = [newKeyPrefix(testbed), new FaultTimes(() => clock.now())];
  const setting = { ...demand, testbed, context, clock, prefix, faults, recordsStalls };

  const all: ConnectedClient[] = [];
  // One more client of ours, which no fault of clients touches.
  const prober = recordsStalls ? await testbed.connect(count) : undefined;
  const close = () => Promise.all([...all, prober].map(async (client) => client?.close()));
  async function prepareMore(): Promise<ConnectedClient[]> {
    for (let position = 0; position < count; position++) {
      const connection = await testbed.connect(all.length, ...patience);
      all.push(new ConnectedClient(all.length, drivers[position % drivers.length], connection, setting));
    }
    return inTurn(all.slice(-count), (client) => client.prepare());
  }
  setMaxListeners(0, context.interrupted);
  const start = (group: ConnectedClient[]) => inTurn(group, (client) => client.start(context.interrupted));
  try {
    context.progress('starting the clients');
    const first = await prepareMore();
    await testbed.time(() => start(first));
  } catch (error) {
    await close();
    throw error;
  }

  const own = all.map(({ store }) =>
    wrapMethods(store, (call, method) => (all.every((other) => other.store[method]) ? call : undefined)),
  );
  const stores = own.map((store) => withLeases(store, () => clock.now()));
  const put = prober && prefixed(prober.store, prefix.store).put;
  const storeProbe = put ? writeProbe(put) : testbed.probe && commandProbe(testbed.probe, timing.ttlMs);
  const leases = stores[0] === own[0] ? 'adapter' : 'built-on-cas';
  return {
    all,
    stores,
    leases,
    lacks,
    prefix,
    faults,
    recordsStalls,
    storeProbe,
    startMore: () => prepareMore().then(start),
    close,
  };
}

/** Works on only as many clients at a time as their drivers say, since a client may be a JVM. */
async function inTurn(
  clients: ConnectedClient[],
  work: (client: ConnectedClient) => Promise<unknown>,
): Promise<ConnectedClient[]> {
  const atOnce = Math.min(...clients.map(({ driver }) => driver.startsAtOnce));
  for (let first = 0; first < clients.length; first += atOnce) {
    const outcomes = await Promise.allSettled(clients.slice(first, first + atOnce).map(work));
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }
  return clients;
}

export function connectClients(
  testbed: Testbed,
  { workload, setup, timing }: { workload: Workload; setup: RunSetup; timing: Timing },
  clients: Clients,
): Promise<RunConnections> {
  const { clients: use = {} } = workload;
  const movableClock = needsAbility('move-clock', setup.nemesis.used) && !!use.can?.includes('move-clock');
  return connect(testbed, clients, { use, count: setup.clients, seed: setup.seed, timing, movableClock });
}

/** Starts a client of each driver and closes it again, to see which methods they all have for these workloads. Programs are tried out. */
export async function offeredMethods(
  testbed: Testbed,
  workloads: readonly Workload[],
  clients: Clients,
): Promise<Store> {
  const use = Object.assign({}, ...workloads.map((workload) => workload.clients));
  const { drivers, context } = clients;
  const count = drivers.length * (drivers.some(({ program }) => program) ? copiesTriedOut : 1);
  const { timing } = testbed;
  const connections = await connect(testbed, clients, { use, count, seed: 0, timing, movableClock: false });
  try {
    for (const driver of drivers) {
      const own = connections.all.filter((client) => client.driver === driver);
      if (driver.program) await tryOut(driver.program, own, Math.max(timing.ttlMs, timing.takeoverMs ?? 0), context);
    }
  } finally {
    await connections.close();
  }
  return connections.stores[0];
}
