import type { ElectorFactory } from 'fencepost';

const election: ElectorFactory = ({ store, clock, options }) => {
  let term = { trustedUntil: -Infinity, resigned: new AbortController() };

  async function renew(mine: typeof term, key: string, owner: string, ttlMs: number): Promise<void> {
    while (!mine.resigned.signal.aborted && clock.now() < mine.trustedUntil) {
      const sentAt = clock.now();
      const renewed = await store.heartbeat(key, owner, ttlMs).catch(() => undefined);
      if (renewed === false) mine.trustedUntil = -Infinity;
      if (renewed && clock.now() < mine.trustedUntil) mine.trustedUntil = sentAt + 0.9 * ttlMs;
      await clock.sleep(ttlMs / 4, mine.resigned.signal);
    }
  }

  return {
    async campaign(key, owner, ttlMs, signal) {
      while (!signal.aborted) {
        const sentAt = clock.now();
        const grant = await store.acquire(key, owner, ttlMs);
        if (grant) {
          // The bug: the lease began when the store granted it, which may be long before its reply arrived.
          const beganAt = options.fixed === 'yes' ? sentAt : clock.now();
          const mine = (term = { trustedUntil: beganAt + 0.9 * ttlMs, resigned: new AbortController() });
          void clock.sleep(ttlMs / 4, mine.resigned.signal).then(() => renew(mine, key, owner, ttlMs));
          return grant;
        }
        await clock.sleep(ttlMs / 20, signal);
      }
      return null;
    },
    leads: () => clock.now() < term.trustedUntil,
    async resign(key, owner) {
      term.resigned.abort();
      await store.release(key, owner);
    },
  };
};

export default election;
