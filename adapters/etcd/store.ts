import { type Etcd3, type ICompare, type IRequestOp, Range } from 'etcd3';
import type { Connection } from '../backend.ts';
import { type Leases, type MetaStore, NotApplied, preliminary, type Store } from '../contract.ts';
import type { EtcdOptions } from './backend.ts';
import { dial } from './client.ts';
import { watchPrefix } from './watch.ts';

const bytes = (text: string): Buffer => Buffer.from(text);

/** The errors that etcd raises before it proposes a write. After any other, the write may still commit. */
const refusals = /etcdserver: (too many requests|request is too large)/;

function classify(error: unknown): never {
  throw error instanceof Error && refusals.test(error.message) ? new NotApplied(error.message) : error;
}

/** A comparison of values is always false on a missing key, so absence is asked for by its revision. */
const holds = (key: string, value: string | null): ICompare =>
  value === null
    ? { key: bytes(key), target: 'Create', result: 'Equal', create_revision: 0 }
    : { key: bytes(key), target: 'Value', result: 'Equal', value: bytes(value) };

const provided = (client: Etcd3, condition: ICompare, action: IRequestOp) =>
  client.kv.txn({ compare: [condition], success: [action] }).catch(classify);

function metaStore(client: Etcd3, serializable: boolean): MetaStore {
  const tryAcquire: MetaStore['tryAcquire'] = async (key, expected, next) =>
    (await provided(client, holds(key, expected), { request_put: { key: bytes(key), value: bytes(next) } })).succeeded;
  return {
    async get(key) {
      const { kvs } = await client.kv.range({ key: bytes(key), serializable });
      return kvs.at(0)?.value.toString() ?? null;
    },
    async put(key, value) {
      await client.kv.put({ key: bytes(key), value: bytes(value) }).catch(classify);
    },
    putIfAbsent: (key, value) => tryAcquire(key, null, value),
    tryAcquire,
    delete: async (key) => (await client.kv.deleteRange({ key: bytes(key) }).catch(classify)).deleted !== '0',
    async getWithPrefix(prefix) {
      const { start, end } = Range.prefix(prefix);
      const { kvs } = await client.kv.range({ key: start, range_end: end, serializable });
      return new Map(kvs.map(({ key, value }) => [key.toString(), value.toString()]));
    },
    watch: (prefix, listener) => watchPrefix(client, prefix, listener),
  };
}

/** The key holds its owner's name and is attached to an etcd lease. The revision that created it is the token. */
function leases(client: Etcd3, timeoutMs: number): Leases {
  const holder = async (key: string) => (await preliminary(client.kv.range({ key: bytes(key) }))).kvs.at(0);

  async function renew(lease: string): Promise<boolean> {
    const stream = await client.leaseClient.leaseKeepAlive({ deadline: Date.now() + timeoutMs });
    return new Promise<boolean>((resolve, reject) => {
      stream.on('data', ({ TTL }) => resolve(Number(TTL) > 0));
      stream.on('error', reject);
      stream.on('end', () => reject(new Error('the keep-alive stream ended without an answer')));
      stream.write({ ID: lease });
      stream.end();
    });
  }

  return {
    async acquire(key, owner, ttlMs) {
      // Looking first spares the cluster a lease for every refusal.
      if (await holder(key)) return null;
      const { ID } = await preliminary(client.leaseClient.leaseGrant({ TTL: Math.ceil(ttlMs / 1000) }));
      const claim = { request_put: { key: bytes(key), value: bytes(owner), lease: ID } };
      const { succeeded, header } = await provided(client, holds(key, null), claim);
      return succeeded ? { token: BigInt(header.revision) } : null;
    },
    async heartbeat(key, owner) {
      const held = await holder(key);
      return held?.value.toString() === owner && renew(held.lease);
    },
    async release(key, owner) {
      await provided(client, holds(key, owner), { request_delete_range: { key: bytes(key) } });
    },
  };
}

/** A client that stays with its own member. */
export function etcdStore(connection: Connection, { reads }: EtcdOptions): Store {
  const client = dial(connection, connection.endpoints[0]);
  return {
    ...metaStore(client, reads === 'serializable'),
    ...leases(client, connection.timeoutMs),
    close: () => client.close(),
  };
}
