import { z } from 'zod';
import type { Backend } from '../backend.ts';
import { grpcOffset, port, recipe } from './servers/recipe.ts';

const options = z.object({
  reads: z
    .enum(['consistent', 'cached'])
    .default('consistent')
    .describe("whether a read goes to the database, or to the node's cache as every Nacos client's does"),
  client: z
    .enum(['http', 'sdk'])
    .default('http')
    .describe('with sdk, the npm package nacos does the reads (always cached), puts, deletes and watches'),
  namespace: z
    .string()
    .regex(/^[\w-]{1,64}$/, 'a namespace id has only letters, digits, _ and -')
    .default('fencepost')
    .describe('the id of the Nacos namespace that holds the keys'),
});

export type NacosOptions = z.infer<typeof options>;

export const nacos: Backend<NacosOptions> = {
  name: 'nacos',
  options,
  idleOptions: (_, { ourClient }) => (ourClient ? [] : ['reads', 'client']),
  sizes: [1, 3],
  // Nacos allows no election timeout under 5 s, and a follower looks for the new leader only every 5 to 10 s.
  timing: (_, nodes) => ({
    timeoutMs: 2000,
    ttlMs: 2000,
    electionMs: nodes === 1 ? 2000 : 10_000,
    failoverMs: nodes === 1 ? 15_000 : 30_000,
  }),
  recipe,
  connect: async (connection, chosen) => (await import('./store.ts')).nacosStore(connection, chosen),
  remote: {
    port,
    schemes: ['http', 'https'],
    path: /^\/nacos$/,
    portOffsets: [grpcOffset],
    async inspect(cluster, { namespace, client }, prefix) {
      const found = await (await import('./servers/remote.ts')).inspect(cluster, namespace, prefix);
      if (client === 'sdk') await (await import('./servers/status.ts')).requireV1(cluster, namespace);
      return found;
    },
    removeKeys: async (cluster, { namespace }, keys) =>
      (await import('./servers/remote.ts')).removeKeys(cluster, namespace, keys),
  },
};
