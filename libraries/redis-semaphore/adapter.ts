// redis-semaphore's Mutex or Semaphore, which refresh themselves. In the README's first example a loss ends
// the process, and in its second the holder checks `isAcquired`. Both stop work at the same moment.
import type { AdapterFactory } from 'fencepost';
import { Redis } from 'ioredis';
import { Mutex, Semaphore } from 'redis-semaphore';

const log = (error: Error): void => console.error(new Date().toISOString(), String(error));

const adapter: AdapterFactory = ({ endpoints, options }) => {
  const { user: username, password, recipe, permits } = options;
  const scale = Number(options['ttl-ms']) / Number(options['base-ttl-ms'] ?? options['ttl-ms']);
  const addresses = endpoints.map((endpoint) => ({
    host: endpoint.split(':')[0],
    port: Number(endpoint.split(':')[1]),
  }));
  const redis = new Redis({
    ...(addresses.length === 1 ? addresses[0] : { sentinels: addresses, name: 'fencepost' }),
    username,
    password,
    // The defaults of ioredis, scaled.
    connectTimeout: 10_000 * scale,
    retryStrategy: (attempts) => Math.min(50 * attempts, 2000) * scale,
  }).on('error', log);
  let lock: Mutex | undefined;
  return {
    async campaign(key, _owner, ttlMs, signal) {
      // Without an onLockLost, a loss is an unhandled error.
      const settings = { lockTimeout: ttlMs, acquireTimeout: Infinity, onLockLost: log };
      lock =
        recipe === 'semaphore' ? new Semaphore(redis, key, Number(permits), settings) : new Mutex(redis, key, settings);
      const won = await lock.tryAcquire(signal).catch((error) => (signal.aborted ? false : Promise.reject(error)));
      return won ? {} : null;
    },
    leads: () => lock!.isAcquired,
    resign: async () => lock?.release(),
    close: () => redis.disconnect(),
  };
};

export default adapter;
