// A lock that is sound on one Redis server, on ioredis's stock Sentinel and Cluster clients. A failover gives it two holders.
// fencepost run --backend redis --set topology=cluster --adapter examples/redis/elector.ts --workload election
import { randomUUID } from 'node:crypto';
import type { AdapterFactory } from 'fencepost';
import { Cluster, Redis } from 'ioredis';
import { sessionElector } from '../backends/session-elector.ts';

const lock = `return redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) and redis.call('incr', KEYS[2])`;
const ifOurs = (command: string): string => `return redis.call('get', KEYS[1]) == ARGV[1] and redis.call(${command})`;

const adapter: AdapterFactory = ({ endpoints, options: { topology } }) => {
  const nodes = endpoints.map((endpoint) => ({ host: endpoint.split(':')[0], port: Number(endpoint.split(':')[1]) }));
  const redis = topology === 'cluster' ? new Cluster(nodes) : new Redis({ sentinels: nodes, name: 'fencepost' });
  // Each command reports its own error.
  redis.on('error', () => {});
  const elector = sessionElector((key, _owner, ttlMs) => {
    const session = randomUUID();
    // The braces put both keys in one slot.
    const keys = [`{${key}}`, `{${key}}:token`];
    const run = (script: string) => redis.eval(script, 2, ...keys, session, ttlMs) as Promise<number | null>;
    return {
      tryLock: async () => (await run(lock)) ?? undefined,
      renew: async () => (await run(ifOurs(`'pexpire', KEYS[1], ARGV[2]`))) === 1,
      close: () => run(ifOurs(`'del', KEYS[1]`)),
    };
  });
  return { ...elector, close: () => redis.disconnect() };
};

export default adapter;
