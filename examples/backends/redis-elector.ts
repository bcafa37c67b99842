// fencepost run --backend examples/backends/redis.yaml --adapter examples/backends/redis-elector.ts --workload election
// With --set appendonly=no, Redis forgets its locks and its tokens when it is killed.
import { randomUUID } from 'node:crypto';
import type { AdapterFactory } from 'fencepost';
import { Redis } from 'ioredis';
import { sessionElector } from './session-elector.ts';

const lock = `return redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) and redis.call('incr', KEYS[1] .. ':token')`;
const ifOurs = (command: string): string => `return redis.call('get', KEYS[1]) == ARGV[1] and redis.call(${command})`;

const adapter: AdapterFactory = ({ endpoints, options }) => {
  const redis = new Redis(`redis://${endpoints[0]}`, {
    username: options.user,
    password: options.password,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    retryStrategy: () => 100,
  });
  // Each command reports its own error.
  redis.on('error', () => {});
  const elector = sessionElector((key, _owner, ttlMs) => {
    const session = randomUUID();
    const run = (script: string) => redis.eval(script, 1, key, session, ttlMs) as Promise<number | null>;
    return {
      tryLock: async () => (await run(lock)) ?? undefined,
      renew: async () => (await run(ifOurs(`'pexpire', KEYS[1], ARGV[2]`))) === 1,
      close: async () => run(ifOurs(`'del', KEYS[1]`)),
    };
  });
  return { ...elector, close: () => redis.disconnect() };
};

export default adapter;
