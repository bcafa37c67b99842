import { randomBytes } from 'node:crypto';
import { isIPv4 } from 'node:net';
import { ConstantBackoff, handleAll, retry } from 'cockatiel';
import type { Address, Backend, Connection, Remote, RunKeys, Timing } from '../../adapters/backend.ts';
import { rotated } from '../../nemesis/fault.ts';
import { mask } from '../../secrets/mask.ts';
import { type Allowed, resolveAllow } from '../client-host/allow.ts';
import { ClientHost, type LinkedCluster, newClientAddress } from '../client-host/host.ts';
import { clientThrough } from '../client-connection.ts';
import { realClock } from '../clock.ts';
import { ProxyLink } from '../proxy/link.ts';
import type { RunContext, Testbed } from '../testbed.ts';
import type { Access } from './access.ts';
import { databaseOf, type ExternalAdapter, optionsOf, rejectUnusable, relaysFor } from './adapter-access.ts';
import { dial, reach } from './reach.ts';

/** For our own requests before and after the run. A login is slow by design. */
const housekeepingTimeoutMs = 5000;
const furtherSweeps = 4;

/** A backend's own timing suits servers on this machine, tuned for quick elections. */
export function remoteTiming(local: Timing, roundTripMs: number): Timing {
  // A request may have to connect, shake hands and log in first.
  const timeoutMs = Math.ceil(Math.max(local.timeoutMs, 1000, 10 * roundTripMs));
  // A lease must outlast a renewal that times out. With its default elections, etcd grants none under 2 s.
  return { ...local, timeoutMs, ttlMs: Math.max(local.ttlMs, 1000 * Math.ceil((2 * timeoutMs) / 1000)) };
}

const directly = (access: Omit<Access, 'saved'>): Connection => ({
  ...access,
  route: (address) => address,
  timeoutMs: housekeepingTimeoutMs,
});

/** Reaches every address, and returns a timing that suits the distance and the leases that the cluster really grants. */
export async function measureTiming(
  backend: Backend,
  options: unknown,
  access: Omit<Access, 'saved'>,
): Promise<Timing> {
  const roundTrips = await Promise.all(access.endpoints.map((address) => reach(address, access.tls)));
  const timing = remoteTiming(backend.timing(options, access.endpoints.length), Math.max(...roundTrips));
  // If the cluster refuses this, `inspect` names the cause before anything runs.
  const shortestMs = (await backend.remote?.shortestTtlMs?.(directly(access)).catch(() => 0)) ?? 0;
  return shortestMs > timing.ttlMs ? { ...timing, ttlMs: shortestMs, takeoverMs: shortestMs } : timing;
}

/** An address that the cluster names only now, after a failover, is served from the next attempt on. */
function routeOrLearn(link: ProxyLink, address: Address): Address {
  try {
    return link.route(address);
  } catch (error) {
    link.serve(address.host, [address.port]).catch(() => {});
    throw error;
  }
}

/** A program's copy dials a server at its link's address, or at the server's own if that needs no name server. */
function clusterBehind(link: ProxyLink, servers: readonly Address[], allowed: readonly Allowed[]): LinkedCluster {
  const routes = servers.map((real) => {
    const loopback = link.route(real);
    return { real, loopback, server: isIPv4(real.host) ? real : loopback };
  });
  const accept: LinkedCluster['accept'] = (socket, dialled) =>
    link.accept(socket, routes.find(({ server }) => server === dialled)!.real);
  return { address: newClientAddress(), routes, accept, allowed, isExternal: true, leadsOffMachine: false };
}

/** Removes a run's keys, and returns a sentence on what came of it. */
async function removal(sweep: () => Promise<number>, { prefix, id }: RunKeys): Promise<string> {
  const keys = id ? `with ${id} in their names` : `under ${prefix}`;
  let removed = 0;
  try {
    // A write whose client gave up on it may still land, so this goes on until it finds nothing.
    await retry(handleAll, { maxAttempts: furtherSweeps, backoff: new ConstantBackoff(200) }).execute(async () => {
      const found = await sweep();
      removed += found;
      if (found > 0) throw new Error('they keep coming back');
    });
    return removed > 0 ? `removed the keys ${keys}` : `found no keys ${keys} to clean up`;
  } catch (error) {
    return `keys ${keys} may be left: ${mask((error as Error).message)}`;
  }
}

/** Checks the user's cluster, and makes it a testbed that removes its keys when it closes. */
export async function useExternalCluster(
  backend: Backend & { remote: Remote },
  options: unknown,
  access: Omit<Access, 'saved'>,
  adapter: ExternalAdapter | undefined,
  { progress, note }: RunContext,
  allow: readonly string[] = [],
): Promise<Testbed> {
  const { remote } = backend;
  const { endpoints } = access;
  const id = randomBytes(6).toString('hex');
  // A store that we do not know may not allow a slash in a name.
  const prefix = ['fencepost', id, ''].join(backend.needsAdapter ? '-' : '/');
  const keys = { prefix, id: adapter && id };

  progress(`checking the ${backend.name} cluster`);
  const timing = await measureTiming(backend, options, access);
  const direct = directly(access);
  const { version, others = [], sentinels, keyIndex, warning } = await remote.inspect(direct, options, prefix);
  if (adapter && sentinels) rejectUnusable(adapter, access, remote, sentinels);
  note(`using ${version}, with keys under ${prefix}${remote.removeKeys ? '' : ' that stay afterwards'}`);
  if (warning) note(warning);
  const allowed = await Promise.all(allow.map(resolveAllow));
  const servers = [...endpoints, ...others].flatMap(({ host, port }) =>
    [0, ...(remote.portOffsets ?? [])].map((offset) => ({ host, port: port + offset })),
  );
  const relays = adapter && relaysFor(access, remote, note);

  return {
    host: 'external',
    server: version,
    timing,
    prefix,
    adapterOptions: optionsOf(access, remote),
    async connect(client, timeoutMs = timing.timeoutMs) {
      const link = new ProxyLink(relays ? (address) => relays.dial(address) : dial);
      try {
        for (const { host, port } of [...endpoints, ...others]) {
          await link.serve(host, [port, ...(remote.portOffsets ?? []).map((offset) => port + offset)]);
        }
        const home = client % endpoints.length;
        const connection: Connection = {
          ...access,
          // A relay that keeps clients in a database must read what they say, and so it does the encrypting.
          tls: relays && databaseOf(access, remote) ? undefined : access.tls,
          sentinels,
          keyIndex,
          endpoints: rotated(endpoints, home),
          route: (address) => routeOrLearn(link, address),
          timeoutMs,
        };
        return await clientThrough(
          {
            link,
            host: new ClientHost(client, note, clusterBehind(link, servers, allowed)),
            connection,
            close: () => link.close(),
          },
          backend,
          options,
        );
      } catch (error) {
        link.close();
        throw error;
      }
    },
    time: (work) => work(realClock()),
    async close() {
      await relays?.close();
      if (!remote.removeKeys) return;
      progress('removing the keys');
      note(await removal(() => remote.removeKeys!({ ...direct, sentinels }, options, keys), keys));
    },
  };
}
