// Redis Cluster: n1, n3 and n5 start as primaries, and the node after each is its replica.
import { createHash } from 'node:crypto';
import type { Address, Connection, Node, Recipe } from '../backend.ts';
import { unmet } from '../programs.ts';
import { chooseProgram, common, server, serverPort } from './recipe.ts';
import { ask, info } from './status.ts';

/**
 * Each primary's slots. A library may turn a lock's name into any key, so only if one shard has nearly every slot do we
 * know which primary a fault must strike. The other two need a slot each in order to vote in a failover.
 */
const slots = ['0-16381', '16382', '16383'];

export const clusterSize = 2 * slots.length;

const idOf = ({ name }: Node): string => createHash('sha1').update(name).digest('hex');

/** The file in which a server remembers its cluster. With it the servers know each other from their first start. */
function nodesFile(self: Node, nodes: readonly Node[]): string {
  const lines = nodes.map((node, at) => {
    const shard = Math.floor(at / 2);
    const [role, owned] = at % 2 === 0 ? ['master -', ` ${slots[shard]}`] : [`slave ${idOf(nodes[at - 1])}`, ''];
    const address = `${node.host}:${serverPort}@${serverPort + 10_000}`;
    return `${idOf(node)} ${address} ${node === self ? 'myself,' : ''}${role} 0 0 ${shard + 1} connected${owned}\n`;
  });
  return `${lines.join('')}vars currentEpoch ${slots.length} lastVoteEpoch 0\n`;
}

/** The primary of the large shard, in one server's view. */
async function primarySeenBy(cluster: Connection, address: Address): Promise<Address> {
  const ranges = await ask(cluster, address, (redis) => redis.cluster('SLOTS'));
  const range = ranges.find(([first]) => first === 0);
  if (!range) throw new Error(`${address.host} knows no primary`);
  const [host, port] = range[2];
  return { host, port };
}

/** The same, from the first server that answers. A client's own node comes first. */
export async function findPrimary(cluster: Connection): Promise<Address> {
  let failure: unknown;
  for (const address of cluster.endpoints) {
    const primary = await primarySeenBy(cluster, address).catch((error: unknown) => void (failure = error));
    if (primary) return primary;
  }
  throw failure;
}

async function checkServer(cluster: Connection, address: Address): Promise<void> {
  const state = await ask(cluster, address, (redis) => redis.cluster('INFO'));
  if (!state.includes('cluster_state:ok')) throw new Error(`${address.host} says that the cluster is down`);
  const view = await ask(cluster, address, (redis) => redis.cluster('NODES'));
  if (/fail|disconnected/.test(view as string)) throw new Error(`${address.host} does not reach the whole cluster`);
  const { role, master_link_status: link } = await info(cluster, address);
  if (role !== 'master' && link !== 'up') throw new Error(`${address.host} does not follow its primary`);
}

export function redisCluster(nodeTimeoutMs: number): Recipe {
  const chosen = chooseProgram('6');
  const settings = ['cluster-enabled yes', `cluster-node-timeout ${nodeTimeoutMs}`];
  return {
    ...common,
    missing: () => unmet(chosen),
    ports: [serverPort],
    announces: true,
    resetsAcrossPartitions: true,
    // Of any three clients in a row, one is then beside the primary of the locks.
    homeNodes: 3,
    servers(node, nodes, directory) {
      const redis = server(chosen.program, directory, ...settings);
      return [{ ...redis, files: { ...redis.files, 'nodes.conf': nodesFile(node, nodes) } }];
    },
    async ready(cluster) {
      await Promise.all(cluster.endpoints.map((address) => checkServer(cluster, address)));
      const primaries = await Promise.all(cluster.endpoints.map((address) => primarySeenBy(cluster, address)));
      if (new Set(primaries.map(({ host }) => host)).size > 1) throw new Error('the servers agree on no primary');
    },
    leader: (cluster) =>
      Promise.any(cluster.endpoints.map((address) => primarySeenBy(cluster, address))).then(
        ({ host }) => host,
        () => undefined,
      ),
  };
}
