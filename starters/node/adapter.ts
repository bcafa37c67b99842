// A starter elector. It takes a lease through Fencepost's own client, so it runs in the simulation with no server.
// To test your own lock, take `{ endpoints }` in the place of `{ store, clock }` and connect to `endpoints[0]`, a
// "host:port". Delete `renew`, and make the three methods call your library. Then run it with --backend redis, etcd or
// whichever store the library uses. With --endpoint, log in with `options.user` and `options.password` of the context.
import type { ElectorFactory } from 'fencepost';

const adapter: ElectorFactory = ({ store, clock }) => {
  const terms = new Map<string, { until: number }>();

  /** Renews until the term is resigned or lost. The lease is trusted for 80% of the TTL, counted from the request. */
  async function renew(key: string, owner: string, ttlMs: number, term: { until: number }) {
    for (;;) {
      await clock.sleep(ttlMs / 4);
      const sentAt = clock.now();
      if (sentAt >= term.until) return;
      const renewed = await store.heartbeat(key, owner, ttlMs).catch(() => undefined);
      if (renewed === false) term.until = 0;
      if (renewed && clock.now() < term.until) term.until = sentAt + 0.8 * ttlMs;
    }
  }

  return {
    /** Waits until this client leads, and answers `{}` or `{ token }`. Answers null if it gave up on `signal`. */
    async campaign(key, owner, ttlMs, signal) {
      while (!signal.aborted) {
        const term = { until: clock.now() + 0.8 * ttlMs };
        const grant = await store.acquire(key, owner, ttlMs);
        if (grant && clock.now() >= term.until) return null; // The reply came too late to rely on.
        if (grant) {
          terms.set(key, term);
          void renew(key, owner, ttlMs, term);
          return grant;
        }
        await clock.sleep(ttlMs / 10, signal);
      }
      return null;
    },

    /** What your application would believe now. */
    leads: (key) => clock.now() < (terms.get(key)?.until ?? 0),

    /** Called after every campaign, however that ended. */
    async resign(key, owner) {
      const term = terms.get(key);
      if (term) term.until = 0;
      await store.release(key, owner);
    },
  };
};

export default adapter;
