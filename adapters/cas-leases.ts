import { type Leases, type MetaStore, preliminary, type Store } from './contract.ts';

/** A lease's record. It is never deleted or blank, and never repeats, so a late CAS cannot match it a second time. */
interface LeaseRecord {
  /** `null` once released. */
  owner: string | null;
  token: number;
  ttlMs: number;
  renewals: number;
}

/**
 * Leases for one client of a store that has only a CAS. No two clocks need agree: a rival takes a lease over once it
 * has itself watched the record stay the same for the whole TTL, as Kubernetes' leader election does. A stale read
 * can only make a CAS fail, so these leases are exactly as safe as the CAS.
 */
export function leasesOnCas(store: Pick<MetaStore, 'get' | 'tryAcquire'>, now: () => number): Leases {
  const watched = new Map<string, { text: string; since: number }>();
  /** What this client last wrote for certain. It spares the owner a read, which a cache might answer with old news. */
  const written = new Map<string, string>();

  const parse = (text: string): LeaseRecord => JSON.parse(text) as LeaseRecord;

  async function replace(key: string, text: string | null, record: LeaseRecord): Promise<boolean> {
    const next = JSON.stringify(record);
    written.delete(key);
    const replaced = await store.tryAcquire(key, text, next);
    if (replaced) written.set(key, next);
    return replaced;
  }

  async function amend(key: string, owner: string, change: Partial<LeaseRecord>): Promise<boolean> {
    const text = written.get(key) ?? (await preliminary(store.get(key)));
    if (text === null) return false;
    const record = parse(text);
    return record.owner === owner && replace(key, text, { ...record, ...change, renewals: record.renewals + 1 });
  }

  function isFree(key: string, text: string): boolean {
    const { owner, ttlMs } = parse(text);
    const seen = watched.get(key);
    if (seen?.text !== text) watched.set(key, { text, since: now() });
    return owner === null || (seen?.text === text && now() - seen.since >= ttlMs);
  }

  return {
    async acquire(key, owner, ttlMs) {
      const text = await preliminary(store.get(key));
      if (text !== null && !isFree(key, text)) return null;
      const token = text === null ? 1 : parse(text).token + 1;
      return (await replace(key, text, { owner, token, ttlMs, renewals: 0 })) ? { token } : null;
    },
    heartbeat: (key, owner, ttlMs) => amend(key, owner, { ttlMs }),
    async release(key, owner) {
      await amend(key, owner, { owner: null });
    },
  };
}

/** The same store, with leases on its CAS if it has none of its own. */
export function withLeases(store: Store, now: () => number): Store {
  const { get, tryAcquire } = store;
  return store.acquire || !get || !tryAcquire ? store : { ...store, ...leasesOnCas({ get, tryAcquire }, now) };
}
