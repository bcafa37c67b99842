import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { memory, type MemoryOptions } from './backend.ts';
import { SimulatedCluster } from './cluster.ts';
import { SimulatedLink } from './link.ts';
import { memoryStore } from './store.ts';
import type { Environment } from './environment.ts';
import { virtualTime } from '../clock.ts';
import { nodeNames, type Testbed } from '../testbed.ts';

/** The start of 2030: what the wall clock shows at first. */
const epochMs = Date.UTC(2030, 0);

/** The `memory` backend, good for one run. The seed decides every delay in it. */
export function simulate(nodes: number, options: MemoryOptions, seed: number): Testbed {
  const time = virtualTime();
  /** The cluster and each client draw apart, so that a plan without one client changes little for the others. */
  function environmentOf(stream: number): Environment {
    const generator = xoroshiro128plus(seed);
    // Near seeds start alike, so the first stream needs a jump too.
    for (let jumps = 0; jumps <= stream; jumps++) generator.jump();
    return { ...time.clock, between: (least, most) => uniformInt(generator, least, most) };
  }
  const timing = memory.timing();
  const cluster = new SimulatedCluster(
    nodeNames(nodes),
    environmentOf(0),
    timing.electionMs,
    options.store === 'async-failover' ? 'asynchronous' : 'quorum',
  );
  return {
    host: 'simulation',
    server: 'simulated store',
    timing,
    servers: cluster,
    runId: 'simulated',
    wallTime: () => epochMs + time.clock.now(),
    async connect(client, timeoutMs: number = timing.timeoutMs, ttlMs: number = timing.ttlMs) {
      const environment = environmentOf(client + 1);
      const link = new SimulatedLink(cluster, cluster.nodes[client % nodes], environment, { timeoutMs, ttlMs });
      return { store: memoryStore(link, environment, options), link, close: async () => {} };
    },
    time: (work) => time.drive(work(time.clock)),
    close: async () => {},
  };
}
