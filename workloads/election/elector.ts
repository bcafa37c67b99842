import { leasesOnCas } from '../../adapters/cas-leases.ts';
import type { AdapterClock, Elector, MetaStore } from '../../adapters/contract.ts';
import { reentrant } from './holders/reentrant.ts';
import { type SharedLeases, sharedLeases } from './holders/shared-leases.ts';
import type { Options } from './options.ts';

/** The share of the TTL for which a leader trusts its lease. The rest allows for clocks that run at different rates. */
const trustedShare = 0.9;
const renewalShare = 0.25;
const pollingShare = 0.05;

interface HeldLease {
  trustedUntil: number;
  resigned: AbortController;
  renewing: Promise<void>;
}

/**
 * A sound election on any store with a CAS. The leader renews in the background, and steps down by its own monotonic
 * clock, counted from when it sent the last request that succeeded.
 */
export function soundElector(
  store: Pick<MetaStore, 'get' | 'tryAcquire'>,
  clock: AdapterClock,
  { permits = 1, modes }: Partial<Options> = {},
): Elector {
  const isShared = permits > 1 || modes === 'read-write';
  const leases: SharedLeases = isShared ? sharedLeases(store, clock.now, permits) : leasesOnCas(store, clock.now);
  const held = new Map<string, HeldLease>();

  async function renew(lease: HeldLease, key: string, owner: string, ttlMs: number): Promise<void> {
    const { signal } = lease.resigned;
    for (let restShare = renewalShare; ;) {
      await clock.sleep(restShare * ttlMs, signal);
      const sentAt = clock.now();
      if (signal.aborted || sentAt >= lease.trustedUntil) return;
      const renewed = await leases.heartbeat(key, owner, ttlMs).catch(() => undefined);
      // A lease that ran out while its renewal was under way stays lost, because the application may have been told.
      if (clock.now() >= lease.trustedUntil) return;
      if (renewed !== undefined) lease.trustedUntil = renewed ? sentAt + trustedShare * ttlMs : -Infinity;
      restShare = renewed ? renewalShare : pollingShare;
    }
  }

  return reentrant({
    async campaign(key, owner, ttlMs, signal, hold) {
      while (!signal.aborted) {
        const trustedUntil = clock.now() + trustedShare * ttlMs;
        const grant = await leases.acquire(key, owner, ttlMs, hold?.mode);
        if (grant && trustedUntil - clock.now() > 2 * renewalShare * ttlMs) {
          const lease: HeldLease = { trustedUntil, resigned: new AbortController(), renewing: Promise.resolve() };
          lease.renewing = renew(lease, key, owner, ttlMs);
          held.set(key, lease);
          return grant;
        }
        // A grant that arrives with too little time left to renew it is given back.
        if (grant) await leases.release(key, owner);
        await clock.sleep(pollingShare * ttlMs, signal);
      }
      return null;
    },
    leads: (key) => clock.now() < (held.get(key)?.trustedUntil ?? -Infinity),
    async resign(key, owner) {
      const lease = held.get(key);
      held.delete(key);
      lease?.resigned.abort();
      await lease?.renewing;
      await leases.release(key, owner);
    },
  });
}
