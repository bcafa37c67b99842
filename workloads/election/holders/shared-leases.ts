import { type Leases, type MetaStore, preliminary } from '../../../adapters/contract.ts';
import { type Holder, mayCoexist, type Mode } from '../../../checker/guarantees/election/holders/coexist.ts';

interface Entry extends Holder {
  owner: string;
  ttlMs: number;
  /** The version of the record in which it was last granted or renewed. */
  renewedIn: number;
}

/** All the holders of a key. Its version rises with each write, so a late CAS cannot match it a second time. */
interface SharedRecord {
  version: number;
  holders: Entry[];
}

export interface SharedLeases extends Leases {
  acquire(key: string, owner: string, ttlMs: number, mode?: Mode): ReturnType<Leases['acquire']>;
}

/**
 * Leases that several may hold, for one client of a store with a CAS. As in `leasesOnCas`, no two clocks need agree: a
 * rival drops a holder once it has itself watched that entry go without a renewal for the whole TTL.
 */
export function sharedLeases(
  store: Pick<MetaStore, 'get' | 'tryAcquire'>,
  now: () => number,
  permits: number,
): SharedLeases {
  /** For each key, since when this client has seen each `renewedIn`. */
  const watched = new Map<string, Map<number, number>>();

  function unexpired(key: string, holders: readonly Entry[]): Entry[] {
    const since = new Map(holders.map(({ renewedIn }) => [renewedIn, watched.get(key)?.get(renewedIn) ?? now()]));
    watched.set(key, since);
    return holders.filter(({ renewedIn, ttlMs }) => now() - since.get(renewedIn)! < ttlMs);
  }

  /** Returns the version that it wrote, or nothing if `change` declines. It starts over if another client wrote first. */
  async function update(key: string, change: (holders: Entry[], version: number) => Entry[] | false) {
    for (;;) {
      const text = await preliminary(store.get(key));
      const old: SharedRecord = text === null ? { version: 0, holders: [] } : (JSON.parse(text) as SharedRecord);
      const version = old.version + 1;
      const holders = change(old.holders, version);
      if (!holders) return undefined;
      if (await store.tryAcquire(key, text, JSON.stringify({ version, holders }))) return version;
    }
  }

  const has = (holders: readonly Entry[], owner: string) => holders.some((one) => one.owner === owner);
  const without = (holders: readonly Entry[], owner: string) => holders.filter((one) => one.owner !== owner);

  return {
    async acquire(key, owner, ttlMs, mode) {
      const token = await update(key, (holders, renewedIn) => {
        const next = [...without(unexpired(key, holders), owner), { owner, mode, ttlMs, renewedIn }];
        return mayCoexist(next, permits) && next;
      });
      return token === undefined ? null : { token };
    },
    async heartbeat(key, owner, ttlMs) {
      const renew = (holders: Entry[], renewedIn: number) =>
        has(holders, owner) && holders.map((one) => (one.owner === owner ? { ...one, ttlMs, renewedIn } : one));
      return (await update(key, renew)) !== undefined;
    },
    async release(key, owner) {
      await update(key, (holders) => has(holders, owner) && without(holders, owner));
    },
  };
}
