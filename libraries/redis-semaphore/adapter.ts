// fencepost run --backend redis --adapter examples/locks/redis-semaphore.ts --workload election
import type { AdapterFactory } from 'fencepost';
import { Redis } from 'ioredis';
import { Mutex } from 'redis-semaphore';

const adapter: AdapterFactory = ({ endpoints }) => {
  const redis = new Redis(`redis://${endpoints[0]}`).on('error', () => {});
  let mutex: Mutex | undefined;
  let lost = false;
  return {
    async campaign(key, _owner, ttlMs, signal) {
      lost = false;
      mutex = new Mutex(redis, key, { lockTimeout: ttlMs, acquireTimeout: Infinity, onLockLost: () => (lost = true) });
      return (await mutex.tryAcquire(signal).catch((error) => (signal.aborted ? false : Promise.reject(error))))
        ? {}
        : null;
    },
    leads: () => !lost,
    resign: async () => mutex?.release(),
    close: () => redis.disconnect(),
  };
};

export default adapter;
