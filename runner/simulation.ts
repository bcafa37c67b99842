import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { memory, type MemoryOptions } from '../adapters/memory/backend.ts';
import { SimulatedCluster } from '../adapters/memory/cluster.ts';
import { SimulatedLink } from '../adapters/memory/link.ts';
import { memoryStore } from '../adapters/memory/store.ts';
import type { Environment } from '../adapters/memory/world.ts';
import { virtualTime } from './clock.ts';
import { nodeNames, type Testbed } from './testbed.ts';

/** The `memory` backend, good for one run. The seed decides every delay in it. */
export function simulate(nodes: number, options: MemoryOptions, seed: number): Testbed {
  const time = virtualTime();
  const generator = xoroshiro128plus(seed);
  // Near seeds start alike.
  generator.jump();
  const environment: Environment = { ...time.clock, between: (least, most) => uniformInt(generator, least, most) };
  const timing = memory.timing();
  const cluster = new SimulatedCluster(nodeNames(nodes), environment, timing.electionMs);
  return {
    host: 'simulation',
    server: 'simulated store',
    timing,
    servers: cluster,
    async seat(client) {
      const link = new SimulatedLink(cluster, cluster.nodes[client % nodes], environment, timing.timeoutMs);
      return { store: memoryStore(link, () => time.clock.now(), options), link, close: async () => {} };
    },
    time: (work) => time.drive(work(time.clock)),
    close: async () => {},
  };
}
