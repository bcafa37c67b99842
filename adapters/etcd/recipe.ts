import type { Etcd3 } from 'etcd3';
import type { Connection, Node, Recipe } from '../backend.ts';
import { unmet } from '../programs.ts';

/** Half of etcd's default, so that a short run sees several elections. It must be five heartbeats or more. */
export const electionTimeoutMs = 500;

/** A client that follows the list of members is safe only in a network of its own. Elsewhere it gets names of no host. */
const announces = process.platform === 'linux';

const clientPort = 2379;
const peerUrl = ({ host }: Node): string => `http://${host}:2380`;

/** Puts a question to every member. */
async function ask<Answer>(cluster: Connection, question: (member: Etcd3) => Promise<Answer>) {
  const client = await import('./client.ts');
  return cluster.endpoints.map(async (address) => ({
    host: address.host,
    answer: await client.ask(cluster, address, question),
  }));
}

export const recipe: Recipe = {
  missing: () =>
    unmet({
      program: 'etcd',
      versionFlag: '--version',
      versionPattern: /etcd Version: ([\d.]+)/,
      oldest: '3.4',
      packages: { apt: 'etcd-server', dnf: 'etcd', apk: 'etcd', conda: 'etcd' },
    }),
  image: { name: 'gcr.io/etcd-development/etcd:v3.6.7', variable: 'FENCEPOST_ETCD_IMAGE', memoryMb: 150 },
  ports: [clientPort],
  announces,
  servers: (node, nodes, directory) => [
    {
      name: 'etcd',
      command: 'etcd',
      args: [
        `--name=${node.name}`,
        `--data-dir=${directory}/etcd`,
        `--listen-client-urls=http://0.0.0.0:${clientPort}`,
        `--advertise-client-urls=http://${announces ? node.host : `${node.name}.invalid.`}:${clientPort}`,
        `--listen-peer-urls=${peerUrl(node)}`,
        `--initial-advertise-peer-urls=${peerUrl(node)}`,
        `--initial-cluster=${nodes.map((member) => `${member.name}=${peerUrl(member)}`).join(',')}`,
        `--election-timeout=${electionTimeoutMs}`,
        `--heartbeat-interval=${electionTimeoutMs / 10}`,
        '--logger=zap',
      ],
      // etcd 3.4 refuses to start on arm64 without this.
      env: process.arch === 'arm64' ? { ETCD_UNSUPPORTED_ARCH: 'arm64' } : undefined,
    },
  ],
  startupMs: 30_000,
  async ready(cluster) {
    await Promise.all(await ask(cluster, (member) => member.get('fencepost/ready').string()));
  },
  async leader(cluster) {
    const statuses = await Promise.allSettled(await ask(cluster, (member) => member.maintenance.status()));
    return statuses
      .flatMap((status) => (status.status === 'fulfilled' ? [status.value] : []))
      .find(({ answer }) => answer.leader === answer.header.member_id)?.host;
  },
  async version(cluster) {
    const { answer } = await Promise.any(await ask(cluster, (member) => member.maintenance.status()));
    return `etcd ${answer.version}`;
  },
};
