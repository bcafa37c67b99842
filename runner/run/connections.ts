import { availableParallelism } from 'node:os';
import type { Timing } from '../../adapters/backend.ts';
import type { Store } from '../../adapters/contract.ts';
import type { Malfunction } from '../../clients/supervised.ts';
import type { RunSetup } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';
import { type ClientSetting, connectElector, connectStore, type RunConnection } from '../../clients/connect-client.ts';
import { FaultTimes } from '../../clients/fault-times.ts';
import { newKeyPrefix } from '../../clients/key-prefix.ts';
import type { AdapterTestbed } from '../../clients/user-adapter.ts';

/** An elector's `store` waits so long for a reply that one which is held for two TTLs still arrives. */
const replyWaitTtls = 3;

async function settingOn(testbed: AdapterTestbed): Promise<ClientSetting> {
  const clock = await testbed.time(async (started) => started);
  return { testbed, clock, prefix: newKeyPrefix(testbed), faults: new FaultTimes(() => clock.now()) };
}

/** The clients of one run. */
export interface RunConnections extends Pick<ClientSetting, 'prefix' | 'faults'> {
  all: readonly RunConnection[];
  /** In an election on real servers, one more client of ours, which no fault of clients touches. */
  observer?: RunConnection;
  close(): Promise<unknown>;
}

/** Connects the clients of a run, as many at a time as there are cores, since a client may be a JVM. */
export async function connectClients(
  testbed: AdapterTestbed,
  { workload, setup, timing }: { workload: Workload; setup: RunSetup; timing: Timing },
): Promise<RunConnections> {
  const setting = await settingOn(testbed);
  const election = workload.elector && {
    builtIn: workload.elector,
    seed: setup.seed,
    timeoutMs: Math.max(timing.timeoutMs, replyWaitTtls * timing.ttlMs),
    ttlMs: timing.ttlMs,
    movableClock: setup.nemesis.used.some((fault) => fault.includes('clock-jump')),
  };
  const connect = (id: number) => (election ? connectElector(id, setting, election) : connectStore(id, setting));
  const all: RunConnection[] = [];
  const observed = election && testbed.host !== 'simulation';
  const observer = observed
    ? await connectStore(setup.clients, { ...setting, testbed: { ...testbed, adapter: undefined } })
    : undefined;
  const close = () => Promise.all([...all, observer].map(async (connection) => connection?.close()));
  while (all.length < setup.clients) {
    const length = Math.min(availableParallelism(), setup.clients - all.length);
    const outcomes = await Promise.allSettled(Array.from({ length }, (_, at) => connect(all.length + at)));
    all.push(...outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : [])));
    const failed = outcomes.find((outcome) => outcome.status === 'rejected');
    if (failed) throw await close().then(() => failed.reason);
  }
  return { ...setting, all, observer, close };
}

async function methodsOfElector(setting: ClientSetting): Promise<Store> {
  const { testbed } = setting;
  const { adapter, timing } = testbed;
  const election = { seed: 0, timeoutMs: timing.timeoutMs, movableClock: false };
  const connection = await connectElector(0, setting, election);
  const electors = connection.electors!;
  await testbed.time(() => electors.next(adapter!.interrupted)).finally(() => connection.close());
  if (!electors.latest)
    throw new Error((electors.malfunction.reason as Malfunction | undefined)?.message ?? 'interrupted');
  const { campaign, leads, resign } = electors.latest as Store;
  if (campaign || testbed.host !== 'simulation') return { campaign, leads, resign };
  throw new Error(
    'memory is a simulation, which runs only an adapter with campaign; choose another --backend, or leave it out',
  );
}

/** Starts one client and closes it again, to see which methods it has for these workloads. */
export async function offeredMethods(testbed: AdapterTestbed, workloads: readonly Workload[]): Promise<Store> {
  const setting = await settingOn(testbed);
  const onlyElectors = testbed.host === 'simulation' || workloads.every(({ elector }) => elector);
  if (testbed.adapter && onlyElectors) return methodsOfElector(setting);
  const connection = await connectStore(0, setting);
  await connection.close();
  return connection.store;
}
