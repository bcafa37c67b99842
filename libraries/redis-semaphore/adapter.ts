// redis-semaphore's Mutex or Semaphore, which refresh themselves. The holder checks `isAcquired`, as the README's example does.
import type { AdapterFactory } from 'fencepost';
import { Redis } from 'ioredis';
import { Mutex, Semaphore } from 'redis-semaphore';

const log = (error: Error): void => console.error(new Date().toISOString(), String(error));

const adapter: AdapterFactory = ({ endpoints, options: { user: username, password, recipe, permits } }) => {
  const redis = new Redis(`redis://${endpoints[0]}`, { username, password }).on('error', log);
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
