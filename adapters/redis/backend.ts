import { z } from 'zod';
import type { Backend } from '../backend.ts';
import { relayWithin } from './database.ts';
import { independentServers, sentinelCluster } from './recipe.ts';

const options = z
  .object({
    wait: z.coerce.number().int().min(0).max(2).default(0).describe('how many replicas must confirm a write (WAIT)'),
    lock: z
      .enum(['primary', 'redlock'])
      .default('primary')
      .describe('a lock on one primary, or Redlock over independent servers, which has leases only'),
    tokens: z.enum(['on', 'off']).default('on').describe('whether a lock on a primary comes with a fencing token'),
    primary: z.string().default('').describe("with --endpoint, the primary's name, if the sentinels watch several"),
  })
  .refine(({ wait, lock }) => wait === 0 || lock === 'primary', {
    path: ['wait'],
    error: "Redlock's servers have no replicas to wait for",
  });

export type RedisOptions = z.infer<typeof options>;

export const redis: Backend<RedisOptions> = {
  name: 'redis',
  options,
  idleOptions: ({ lock }, { external, ourClient, ourLeases }) => [
    ...(lock === 'primary' && ourClient ? [] : ['wait']),
    ...(lock === 'primary' && ourLeases ? [] : ['tokens']),
    ...(lock === 'primary' && external ? [] : ['primary']),
  ],
  sizes: [3, 1],
  // Three nodes are reached through their sentinels, which an ordinary client would take for Redis itself.
  sizesForAdapters: [1, 3],
  timing({ lock }, nodes) {
    const failsOver = lock === 'primary' && nodes > 1;
    return {
      // Redlock waits for every server, so its timeout must be small beside the lease.
      timeoutMs: lock === 'redlock' ? 150 : 500,
      ttlMs: 1000,
      electionMs: failsOver ? 3000 : 500,
      failoverMs: failsOver ? 30_000 : 10_000,
    };
  },
  faults: () => ({ cannotApply: { 'server-clocks': "libfaketime clashes with Redis's memory allocator, jemalloc" } }),
  recipe({ lock, wait }, nodes) {
    if (wait >= nodes) throw new Error(`wait=${wait} needs replicas; leave out --nodes ${nodes}`);
    return lock === 'redlock' || nodes === 1 ? independentServers() : sentinelCluster();
  },
  async connect(connection, chosen) {
    if (chosen.lock === 'redlock') return (await import('./redlock.ts')).redlockStore(connection);
    return (await import('./store.ts')).redisStore(connection, chosen);
  },
  remote: {
    port: 6379,
    schemes: ['redis', 'rediss'],
    path: /^\/\d+$/,
    inspect: async (...args) => (await import('./remote.ts')).inspect(...args),
    removeKeys: async (...args) => (await import('./remote.ts')).removeKeys(...args),
    relayWithin,
  },
};
