import { z } from 'zod';
import type { Backend } from '../backend.ts';
import { prefixed } from '../prefixed.ts';
import { clusterSize, redisCluster } from './cluster.ts';
import { relayWithin } from './database.ts';
import { independentServers, sentinelCluster } from './recipe.ts';

const options = z
  .object({
    topology: z
      .enum(['auto', 'sentinel', 'cluster'])
      .default('auto')
      .describe('Sentinel, or Redis Cluster on six nodes; auto is one server on one node, and Sentinel on three'),
    'node-timeout-ms': z.coerce
      .number()
      .int()
      .min(500)
      .max(60_000)
      .default(5000)
      .describe("Redis Cluster's cluster-node-timeout"),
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
  })
  .refine(({ topology, lock }) => topology === 'auto' || lock === 'primary', {
    path: ['topology'],
    error: "Redlock's servers are independent of each other",
  })
  .refine(({ topology, wait }) => topology !== 'cluster' || wait < 2, {
    path: ['wait'],
    error: 'each primary of the cluster has one replica',
  });

export type RedisOptions = z.infer<typeof options>;

export const redis: Backend<RedisOptions> = {
  name: 'redis',
  options,
  idleOptions: ({ lock, topology }, { external, ourClient, ourLeases }) => [
    ...(external ? ['topology'] : []),
    ...(topology === 'cluster' && !external ? [] : ['node-timeout-ms']),
    ...(lock === 'primary' && ourClient ? [] : ['wait']),
    ...(lock === 'primary' && ourLeases ? [] : ['tokens']),
    ...(lock === 'primary' && external ? [] : ['primary']),
  ],
  sizes: [3, 1],
  sizesFor({ topology }, hasAdapter) {
    // Three nodes are reached through their sentinels, which an ordinary client would take for Redis itself.
    const auto = hasAdapter ? [1, 3] : [3, 1];
    return { auto, sentinel: [3], cluster: [clusterSize] }[topology];
  },
  timing({ lock, topology, 'node-timeout-ms': nodeTimeoutMs }, nodes) {
    // A replica serves some seconds after its primary has stopped. Only a lease that outlasts them can have two holders.
    if (topology === 'cluster')
      return {
        timeoutMs: 500,
        ttlMs: 10_000,
        electionMs: 1.5 * nodeTimeoutMs + 3000,
        failoverMs: 30_000 + 4 * nodeTimeoutMs,
      };
    const failsOver = lock === 'primary' && nodes > 1;
    return {
      // Redlock waits for every server, so its timeout must be small beside the lease.
      timeoutMs: lock === 'redlock' ? 150 : 500,
      ttlMs: 1000,
      electionMs: failsOver ? 3000 : 500,
      failoverMs: failsOver ? 30_000 : 10_000,
    };
  },
  faults: ({ topology }) => ({
    cannotApply: {
      'server-clocks': "libfaketime clashes with Redis's memory allocator, jemalloc",
      ...(topology === 'cluster' && {
        'data-loss':
          'a server that loses its folder forgets its place in Redis Cluster, until an operator adds it again',
      }),
    },
  }),
  recipe({ lock, wait, topology, 'node-timeout-ms': nodeTimeoutMs }, nodes) {
    if (topology === 'cluster') return redisCluster(nodeTimeoutMs);
    if (wait >= nodes) throw new Error(`wait=${wait} needs replicas; leave out --nodes ${nodes}`);
    return lock === 'redlock' || nodes === 1 ? independentServers() : sentinelCluster();
  },
  async connect(connection, chosen) {
    if (chosen.lock === 'redlock') return (await import('./redlock.ts')).redlockStore(connection);
    const store = (await import('./store.ts')).redisStore(connection, chosen);
    // The keys of one script must be in one slot, which a tag in braces chooses.
    return chosen.topology === 'cluster' ? prefixed(store, '{fencepost}') : store;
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
