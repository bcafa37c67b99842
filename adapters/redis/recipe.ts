import type { Redis } from 'ioredis';
import type { Node, Recipe, Server } from '../backend.ts';
import { isMet, type Requirement, unmet } from '../programs.ts';
import { ask, info, versionIn } from './status.ts';

export const primaryName = 'fencepost';

export const serverPort = 6379;
const sentinelPort = 6380;

/** Sentinel's built-in periods suit production. These let a short run see several failovers. */
const quickSentinel = Object.entries({
  'info-period': 500,
  'ping-period': 200,
  'ask-period': 200,
  'publish-period': 250,
  'tilt-period': 1000,
  'min-link-reconnect-period': 1000,
}).flat();

/** Valkey is a fork of Redis 7.2, and its server takes the same settings. */
const requirement = (program: string, oldest: string): Requirement => ({
  program,
  versionFlag: '--version',
  versionPattern: /\bv=([\d.]+)/,
  oldest,
  packages: { apt: 'redis-server', dnf: 'valkey', apk: 'redis', pacman: 'valkey', conda: 'redis-server' },
});

/** `redis-server`, unless only Valkey will do. */
export function chooseProgram(oldest: string): Requirement {
  const [redis, valkey] = ['redis-server', 'valkey-server'].map((program) => requirement(program, oldest));
  return !isMet(redis) && isMet(valkey) ? valkey : redis;
}

export function server(command: string, directory: string, ...more: string[]): Server {
  const settings = [
    ['--port', String(serverPort)],
    ['--protected-mode', 'no'],
    ['--dir', directory],
    ['--save', ''],
    // Every write is on disk before its reply, so that a kill alone loses nothing.
    ['--appendonly', 'yes'],
    ['--appendfsync', 'always'],
    ['--repl-diskless-sync-delay', '0'],
  ];
  // Sentinel has each server write its role into its file, from which a restarted one learns it.
  const files = { 'redis.conf': more.join('\n') };
  return { name: 'redis', command, args: [`${directory}/redis.conf`, ...settings.flat()], files };
}

function sentinel(command: string, primary: Node, directory: string): Server {
  const lines = [
    `port ${sentinelPort}`,
    'protected-mode no',
    `sentinel monitor ${primaryName} ${primary.host} ${serverPort} 2`,
    `sentinel down-after-milliseconds ${primaryName} 1000`,
    `sentinel failover-timeout ${primaryName} 1500`,
  ];
  const args = [`${directory}/sentinel.conf`, '--sentinel'];
  return { name: 'sentinel', command, args, files: { 'sentinel.conf': lines.join('\n') } };
}

export const common = {
  image: {
    name: 'redis:7.4.7',
    variable: 'FENCEPOST_REDIS_IMAGE',
    memoryMb: 50,
    // Valkey's image has this name too.
    adapt: (onThisMachine) => ({ ...onThisMachine, command: 'redis-server' }),
  },
  startupMs: 20_000,
  version: async (cluster) => versionIn(await info(cluster, cluster.endpoints[0])),
} satisfies Partial<Recipe>;

/** One server, or Redlock's several. */
export function independentServers(): Recipe {
  const chosen = chooseProgram('6');
  return {
    ...common,
    missing: () => unmet(chosen),
    ports: [serverPort],
    announces: false,
    servers: (_node, _nodes, directory) => [server(chosen.program, directory)],
    async ready(cluster) {
      await Promise.all(cluster.endpoints.map((address) => ask(cluster, address, (redis) => redis.ping())));
    },
    leader: async () => undefined,
  };
}

/** A primary and its replicas, with a sentinel beside each. Clients dial the sentinels. */
export function sentinelCluster(): Recipe {
  // SENTINEL DEBUG came with Redis 7.
  const chosen = chooseProgram('7');
  const { program } = chosen;
  return {
    ...common,
    missing: () => unmet(chosen),
    ports: [sentinelPort, serverPort],
    announces: true,
    resetsAcrossPartitions: true,
    servers: (node, [primary], directory) => [
      node === primary
        ? server(program, directory)
        : server(program, directory, `replicaof ${primary.host} ${serverPort}`),
      sentinel(program, primary, directory),
    ],
    async ready(cluster) {
      const others = String(cluster.endpoints.length - 1);
      const views = await Promise.all(cluster.endpoints.map((address) => ask(cluster, address, tuneAndView)));
      const [{ ip: host }] = views;
      for (const view of views) {
        if (view.ip !== host || view.flags !== 'master') throw new Error('the sentinels agree on no healthy primary');
        if (view['num-slaves'] !== others || view['num-other-sentinels'] !== others) {
          throw new Error('a sentinel does not know the whole cluster');
        }
      }
      for (const node of cluster.endpoints) {
        const state = await info(cluster, { host: node.host, port: serverPort });
        const follows = state.master_host === host && state.master_link_status === 'up';
        if (node.host === host ? state.role !== 'master' : !follows) throw new Error(`${node.host} has the wrong role`);
      }
    },
    leader: (cluster) =>
      Promise.any(cluster.endpoints.map((address) => ask(cluster, address, tuneAndView))).then(
        ({ ip }) => ip,
        () => undefined,
      ),
  };
}

/** A sentinel's view of the primary. A sentinel forgets its tuning when it restarts, so it gets it every time. */
async function tuneAndView(redis: Redis): Promise<Record<string, string>> {
  await redis.call('sentinel', 'debug', ...quickSentinel);
  const flat = (await redis.call('sentinel', 'master', primaryName)) as string[];
  return Object.fromEntries(flat.flatMap((name, at) => (at % 2 === 0 ? [[name, flat[at + 1]]] : [])));
}
