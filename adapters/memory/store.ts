import type { Leases, MetaStore } from '../contract.ts';
import type { MemoryOptions } from './backend.ts';
import type { SimulatedLink } from './link.ts';

/** One client of the simulated cluster. */
export function memoryStore(link: SimulatedLink, now: () => number, options: MemoryOptions): MetaStore & Leases {
  const { data, lastSeen } = link.cluster;
  const { values, leases, watchers } = data;

  function change(key: string, value: string | null): true {
    if (value === null) values.delete(key);
    else values.set(key, value);
    for (const notify of watchers) notify(key, value);
    return true;
  }

  const read = <Answer>(look: (from: Map<string, string>) => Answer): Promise<Answer> =>
    link.request(() => look(lastSeen.get(link.node) ?? values), options.reads === 'serializable');

  const tryAcquire: MetaStore['tryAcquire'] = (key, expected, next) =>
    link.request(() => (values.get(key) ?? null) === expected && change(key, next));

  function holder(key: string): string | undefined {
    const lease = leases.get(key);
    return lease && lease.until > now() ? lease.owner : undefined;
  }

  function grant(key: string, owner: string, ttlMs: number): true {
    leases.set(key, { owner, until: now() + ttlMs });
    return true;
  }

  return {
    get: (key) => read((from) => from.get(key) ?? null),
    put: (key, value) => link.request(() => void change(key, value)),
    putIfAbsent: (key, value) => tryAcquire(key, null, value),
    tryAcquire,
    delete: (key) => link.request(() => values.has(key) && change(key, null)),
    getWithPrefix: (prefix) => read((from) => new Map([...from].filter(([key]) => key.startsWith(prefix)))),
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
        .request(() => active && watchers.add(notify))
        .catch((error: unknown) => {
          stop();
          throw error;
        });
      return stop;
    },

    acquire: (key, owner, ttlMs) =>
      link.request(() => {
        if (holder(key) !== undefined) return null;
        grant(key, owner, ttlMs);
        return options.tokens === 'on' ? { token: ++data.lastToken } : {};
      }),
    heartbeat: (key, owner, ttlMs) => link.request(() => holder(key) === owner && grant(key, owner, ttlMs)),
    release: (key, owner) =>
      link.request(() => {
        if (holder(key) === owner) leases.delete(key);
      }),
  };
}
