import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Address, Backend, Connection, Remote, Timing } from '../../adapters/backend.ts';
import { rotated } from '../../nemesis/fault.ts';
import { clientThrough } from '../client-connection.ts';
import { realClock } from '../clock.ts';
import { ProxyLink } from '../proxy/link.ts';
import type { RunContext, Testbed } from '../testbed.ts';
import type { Access } from './access.ts';
import { dial, reach } from './reach.ts';

/** For our own requests before and after the run. A login is slow by design. */
const housekeepingTimeoutMs = 5000;
const mostSweeps = 5;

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

/** Reaches every address, and answers a timing that suits the distance and the leases that the cluster really grants. */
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

function redactor(secrets: (string | undefined)[]): (message: string) => string {
  const spellings = secrets.flatMap((secret) =>
    secret ? [secret, encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1)] : [],
  );
  return (message) => spellings.reduce((text, secret) => text.replaceAll(secret, '***'), message);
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

/** Checks the user's cluster, and makes it a testbed that removes its keys when it closes. */
export async function useExternalCluster(
  backend: Backend & { remote: Remote },
  options: unknown,
  access: Omit<Access, 'saved'>,
  { progress, note }: RunContext,
): Promise<Testbed> {
  const { remote } = backend;
  const { endpoints } = access;
  // A store that we do not know may not allow a slash in a name.
  const prefix = ['fencepost', randomBytes(6).toString('hex'), ''].join(backend.needsAdapter ? '-' : '/');

  progress(`checking the ${backend.name} cluster`);
  const timing = await measureTiming(backend, options, access);
  const direct = directly(access);
  const { version, others = [], sentinels, keyIndex, warning } = await remote.inspect(direct, options, prefix);
  const redact = redactor([access.credentials?.password, sentinels?.credentials?.password]);
  note(
    `using ${version}, with keys under ${prefix} that ${remote.removeKeys ? 'are removed afterwards' : 'stay afterwards'}`,
  );
  if (warning) note(warning);

  /** A write whose client gave up on it may still land, so it goes on until it finds nothing. */
  async function removeKeys(): Promise<void> {
    if (!remote.removeKeys) return;
    progress('removing the keys');
    let trouble = 'they keep coming back';
    for (let sweep = 0; sweep < mostSweeps; sweep++) {
      try {
        if ((await remote.removeKeys({ ...direct, sentinels }, options, prefix)) === 0) return;
      } catch (error) {
        trouble = redact((error as Error).message);
      }
      await sleep(200);
    }
    note(`could not remove the keys under ${prefix}: ${trouble}`);
  }

  return {
    host: 'external',
    server: version,
    timing,
    prefix,
    redact,
    async connect(client, timeoutMs = timing.timeoutMs) {
      const link = new ProxyLink(dial);
      try {
        for (const { host, port } of [...endpoints, ...others]) {
          await link.serve(host, [port, ...(remote.portOffsets ?? []).map((offset) => port + offset)]);
        }
        const home = client % endpoints.length;
        const connection: Connection = {
          ...access,
          sentinels,
          keyIndex,
          endpoints: rotated(endpoints, home),
          route: (address) => routeOrLearn(link, address),
          timeoutMs,
        };
        return await clientThrough({ link, connection, close: () => link.close() }, backend, options);
      } catch (error) {
        link.close();
        throw new Error(redact(error instanceof Error ? error.message : String(error)));
      }
    },
    time: (work) => work(realClock()),
    close: removeKeys,
  };
}
