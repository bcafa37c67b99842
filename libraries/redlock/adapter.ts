// node-redlock over independent servers, in either of the two ways that its README shows.
import type { AdapterFactory, Elector } from 'fencepost';
import { Redis } from 'ioredis';
import Redlock, { type Lock } from 'redlock';

/** `using` extends the lock in the background, and aborts a signal when it cannot. */
function withUsing(redlock: Redlock): Elector {
  let term: { lost: AbortSignal; finish(): void } | undefined;
  let released: Promise<unknown> | undefined;
  return {
    campaign: (key, _owner, ttlMs) =>
      new Promise((answer, fail) => {
        const lead = (lost: AbortSignal) =>
          new Promise<void>((finish) => {
            term = { lost, finish };
            answer({});
          });
        released = redlock.using([key], ttlMs, lead).catch((error) => (isRefusal(error) ? answer(null) : fail(error)));
      }),
    leads: () => !term!.lost.aborted,
    async resign() {
      term?.finish();
      await released;
    },
  };
}

/** The leader works for a third of the TTL, extends the lock, and goes on unless that throws. */
function withExtend(redlock: Redlock): Elector {
  let term: { lock: Lock; ttlMs: number; workingSince: number } | undefined;
  return {
    async campaign(key, _owner, ttlMs) {
      term = undefined;
      try {
        term = { lock: await redlock.acquire([key], ttlMs), ttlMs, workingSince: performance.now() };
        return {};
      } catch (error) {
        if (isRefusal(error as Error)) return null;
        throw error;
      }
    },
    async leads() {
      const { lock, ttlMs, workingSince } = term!;
      if (performance.now() - workingSince < ttlMs / 3) return true;
      term = { lock: await lock.extend(ttlMs), ttlMs, workingSince: performance.now() };
      return true;
    },
    async resign() {
      if (term) await redlock.release(term.lock);
    },
  };
}

const isRefusal = ({ name }: Error): boolean => name === 'ExecutionError' || name === 'LockError';

const log = (error: Error): void => console.error(new Date().toISOString(), String(error));

const adapter: AdapterFactory = ({ endpoints, options }) => {
  // The timeouts are the defaults of ioredis and those in redlock's README, scaled.
  const scale = Number(options['ttl-ms']) / Number(options['base-ttl-ms'] ?? options['ttl-ms']);
  const settings = {
    username: options.user,
    password: options.password,
    connectTimeout: 10_000 * scale,
    retryStrategy: (attempts: number) => Math.min(50 * attempts, 2000) * scale,
  };
  const servers = endpoints.map((endpoint) => new Redis(`redis://${endpoint}`, settings).on('error', log));
  const redlock = new Redlock(servers, {
    retryCount: Number(options['retry-count']),
    retryDelay: 200 * scale,
    retryJitter: 200 * scale,
    automaticExtensionThreshold: 500 * scale,
  });
  // Releases before 5 have no `using`.
  const elector = options.renewal === 'using' && redlock.using ? withUsing(redlock) : withExtend(redlock);
  return { ...elector, close: () => servers.forEach((server) => server.disconnect()) };
};

export default adapter;
