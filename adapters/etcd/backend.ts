import { z } from 'zod';
import type { Backend } from '../backend.ts';
import { electionTimeoutMs, recipe } from './recipe.ts';

const options = z.object({
  reads: z
    .enum(['linearizable', 'serializable'])
    .default('linearizable')
    .describe('whether a read goes through the quorum, or is answered by one member alone'),
});

export type EtcdOptions = z.infer<typeof options>;

export const etcd: Backend<EtcdOptions> = {
  name: 'etcd',
  options,
  idleOptions: (_, { ourClient }) => (ourClient ? [] : ['reads']),
  sizes: [3, 1, 5],
  // etcd's TTLs are whole seconds, and at least one and a half election timeouts.
  timing: () => ({ timeoutMs: 500, ttlMs: 1000, electionMs: 2 * electionTimeoutMs, failoverMs: 15_000 }),
  faults: (_, nodes) => ({
    cannotApply: {
      'server-clocks': 'etcd is written in Go, which reads the clock without the C library',
      ...(nodes > 1 && {
        'data-loss': 'an etcd member without its data cannot rejoin until an operator adds it again, so use --nodes 1',
      }),
    },
  }),
  recipe: () => recipe,
  connect: async (connection, chosen) => (await import('./store.ts')).etcdStore(connection, chosen),
  remote: {
    port: 2379,
    schemes: ['http', 'https'],
    inspect: async (cluster, _, prefix) => (await import('./remote.ts')).inspect(cluster, prefix),
    shortestTtlMs: async (cluster) => (await import('./remote.ts')).shortestTtlMs(cluster),
    removeKeys: async (cluster, _, keys) => (await import('./remote.ts')).removeKeys(cluster, keys),
  },
};
