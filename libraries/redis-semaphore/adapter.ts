// redis-semaphore's Mutex, which refreshes itself. The leader checks `isAcquired`, as the README's example does.
import type { AdapterFactory } from 'fencepost';
import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';

const log = (error: Error): void => console.error(new Date().toISOString(), String(error));

const adapter: AdapterFactory = ({ endpoints, options: { user: username, password } }) => {
  const redis = new Redis(`redis://${endpoints[0]}`, { username, password }).on('error', log);
  let mutex: Mutex | undefined;
  return {
    async campaign(key, _owner, ttlMs, signal) {
      // Without an onLockLost, a loss is an unhandled error.
      mutex = new Mutex(redis, key, { lockTimeout: ttlMs, acquireTimeout: Infinity, onLockLost: log });
      const won = await mutex.tryAcquire(signal).catch((error) => (signal.aborted ? false : Promise.reject(error)));
      return won ? {} : null;
    },
    leads: () => mutex!.isAcquired,
    resign: async () => mutex?.release(),
    close: () => redis.disconnect(),
  };
};

export default adapter;
