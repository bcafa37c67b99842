import { type Leases, type MetaStore, NotApplied } from '../../adapters/contract.ts';
import type { MemoryOptions } from './backend.ts';
import { type Data, type Lease, longestLagMs } from './data.ts';
import type { SimulatedLink } from './link.ts';
import type { Environment } from './environment.ts';

/** One client of the simulated cluster. */
export function memoryStore(link: SimulatedLink, environment: Environment, options: MemoryOptions): MetaStore & Leases {
  const { cluster, node } = link;
  const { watchers } = cluster;
  const data = (): Data => cluster.dataAt(node);

  function change(key: string, value: string | null): true {
    data().change(({ values }) => values, key, value ?? undefined);
    if (data() === cluster.data) for (const notify of watchers) notify(key, value);
    return true;
  }

  function readable(): Data {
    if (options.store === 'cached-reads') return data().copy(environment.between(0, longestLagMs));
    return options.reads === 'serializable' ? (cluster.lastSeen.get(node) ?? data()) : data();
  }

  const read = <Answer>(name: string, look: (from: Map<string, string>) => Answer): Promise<Answer> =>
    link.request(name, () => look(readable().values), options.reads === 'serializable');

  const write = <Answer>(name: string, value: string, apply: () => Answer): Promise<Answer> =>
    value === '' && options.store === 'refuses-empty'
      ? Promise.reject(new NotApplied('the content is blank'))
      : link.request(name, apply);

  const tryAcquire: MetaStore['tryAcquire'] = (key, expected, next) => {
    const send = () =>
      write('tryAcquire', next, () => (data().values.get(key) ?? null) === expected && change(key, next));
    return options.store === 'retried-cas' ? send().catch(send) : send();
  };

  function holder(key: string): string | undefined {
    const lease = data().leases.get(key);
    return lease && lease.until > cluster.now() ? lease.owner : undefined;
  }

  function setLease(key: string, lease: Lease | undefined): true {
    data().change(({ leases }) => leases, key, lease);
    return true;
  }

  return {
    get: (key) => read('get', (from) => from.get(key) ?? null),
    put: (key, value) => write('put', value, () => void change(key, value)),
    putIfAbsent: (key, value) => tryAcquire(key, null, value),
    tryAcquire,
    delete: (key) => link.request('delete', () => data().values.has(key) && change(key, null)),
    getWithPrefix: (prefix) =>
      read('getWithPrefix', (from) => new Map([...from].filter(([key]) => key.startsWith(prefix)))),
    async watch(prefix, listener) {
      const send = link.stream();
      let active = true;
      const notify = (key: string, value: string | null): void => {
        if (key.startsWith(prefix)) send(() => active && listener(key, value));
      };
      const stop = (): void => {
        active = false;
        watchers.delete(notify);
      };
      await link
        .request('watch', () => active && watchers.add(notify))
        .catch((error: unknown) => {
          stop();
          throw error;
        });
      return stop;
    },

    acquire: (key, owner, ttlMs) =>
      link.request('acquire', () => {
        if (holder(key) !== undefined) return null;
        setLease(key, { owner, until: cluster.now() + ttlMs });
        const token = (data().counters.get('token') ?? 0) + 1;
        data().change(({ counters }) => counters, 'token', token);
        return options.tokens === 'on' ? { token } : {};
      }),
    heartbeat: (key, owner, ttlMs) =>
      link.request('heartbeat', () => holder(key) === owner && setLease(key, { owner, until: cluster.now() + ttlMs })),
    release: (key, owner) =>
      link.request('release', () => {
        if (holder(key) === owner) setLease(key, undefined);
      }),
  };
}
