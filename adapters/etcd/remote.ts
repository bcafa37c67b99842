import { type Etcd3, Range } from 'etcd3';
import { spell } from '../address.ts';
import type { Connection, RemoteCluster, RunKeys } from '../backend.ts';
import { ask } from './client.ts';

function clear(member: Etcd3, prefix: string) {
  const { start: key, end: range_end } = Range.prefix(prefix);
  return member.kv.deleteRange({ key, range_end });
}

function explain(message: string, { tls }: Connection): string {
  if (message.includes('authentication failed')) return 'refused the user name or the password';
  if (message.includes('user name is empty'))
    return 'wants a user and a password; give --user and set FENCEPOST_PASSWORD';
  if (message.includes('authentication is not enabled')) return 'has no users, so leave out the password';
  if (message.includes('permission denied')) return 'does not let this user read and write the prefix fencepost/';
  return `did not answer as etcd does${tls ? '' : ' (if it speaks TLS, write https://)'}: ${message}`;
}

export async function inspect(cluster: Connection, prefix: string): Promise<RemoteCluster> {
  if (cluster.credentials?.user === '') throw new Error('etcd needs a user with the password; give --user');
  const ids = await Promise.all(
    cluster.endpoints.map((address) =>
      // The prefix is still empty, so this proves the right to write and changes nothing.
      ask(cluster, address, (member) => clear(member, prefix)).then(
        ({ header }) => header.cluster_id,
        ({ message }: Error) => Promise.reject(new Error(`${spell(address)} ${explain(message, cluster)}`)),
      ),
    ),
  );
  const stranger = cluster.endpoints.find((_, at) => ids[at] !== ids[0]);
  if (stranger) throw new Error(`${spell(cluster.endpoints[0])} and ${spell(stranger)} belong to different clusters`);
  // Newer releases tell their version only to an administrator.
  const status = await ask(cluster, cluster.endpoints[0], (member) => member.maintenance.status()).catch(() => {});
  return { version: status ? `etcd ${status.version}` : 'etcd' };
}

/** etcd silently raises a TTL to one and a half of its election timeouts. */
export function shortestTtlMs(cluster: Connection): Promise<number> {
  return ask(cluster, cluster.endpoints[0], async ({ leaseClient }) => {
    const { ID, TTL } = await leaseClient.leaseGrant({ TTL: 1 });
    await leaseClient.leaseRevoke({ ID });
    return 1000 * Number(TTL);
  });
}

/** etcd cannot search within names, so this lists them all. */
async function clearAnywhere({ kv }: Etcd3, id: string): Promise<number> {
  let removed = 0;
  const nul = Buffer.from([0]);
  for (let from = nul, more = true; more;) {
    const page = await kv.range({ key: from, range_end: nul, keys_only: true, limit: 5000 }).catch((error: Error) => {
      throw error.message.includes('permission denied')
        ? new Error('this user may not look outside the prefix')
        : error;
    });
    for (const { key } of page.kvs) {
      if (key.includes(id)) removed += Number((await kv.deleteRange({ key })).deleted);
      from = Buffer.concat([key, nul]);
    }
    more = page.more;
  }
  return removed;
}

/** The leases that the keys were attached to run out by themselves. */
export async function removeKeys(cluster: Connection, { prefix, id }: RunKeys): Promise<number> {
  const clearAll = async (member: Etcd3): Promise<number> =>
    Number((await clear(member, prefix)).deleted) + (id ? await clearAnywhere(member, id) : 0);
  let failure: unknown;
  for (const address of cluster.endpoints) {
    try {
      return await ask(cluster, address, clearAll);
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}
