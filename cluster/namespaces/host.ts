import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Missing, Node } from '../../adapters/backend.ts';
import { missingPrograms, searchPath } from '../../adapters/programs.ts';
import type { Host, Machines } from '../servers/host.ts';
import { nodeNames } from '../testbed.ts';
import { Sandbox, unshareArgs } from './sandbox.ts';

/** A file system in memory is mounted here, seen only inside the run's namespaces and freed with them. */
const root = '/dev/shm';
const subnet = '10.77.0';

const directory = ({ name }: Node): string => `${root}/${name}`;
const networkOf = ({ name }: Node): string => `--net=${root}/${name}.net`;

/** The script that gives each node a network namespace, joined to the others by a bridge. */
function wiring(nodes: readonly Node[]): string {
  const eachNode = nodes.map(
    (node) => `
      mkdir ${directory(node)}
      touch ${root}/${node.name}.net
      unshare ${networkOf(node)} ip link set lo up
      ip link add ${node.name} up master bridge0 type veth peer name eth0 netns ${root}/${node.name}.net
      nsenter ${networkOf(node)} sh -ec 'ip address add ${node.host}/24 dev eth0; ip link set eth0 up'`,
  );
  return `
    mount -t tmpfs fencepost ${root}
    ip link add bridge0 up type bridge
    ip address add ${subnet}.254/24 dev bridge0
    ${eachNode.join('')}`;
}

async function missingHere(): Promise<Missing[]> {
  if (process.platform !== 'linux') return [{ what: 'Linux', install: 'use --host containers' }];
  const programs = { unshare: 'util-linux', nsenter: 'util-linux', mount: 'mount', ip: 'iproute2', nft: 'nftables' };
  const absent = await missingPrograms(programs);
  if (absent.length > 0) return absent;
  const probe = [...unshareArgs, 'ip', 'link', 'add', 'bridge0', 'type', 'bridge'];
  return promisify(execFile)('unshare', probe, { env: { PATH: searchPath() } }).then(
    () => [],
    ({ stderr }: { stderr: string }) => [
      {
        what: `the right to make namespaces (${stderr.trim()})`,
        install: 'run as root, or on Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0',
      },
    ],
  );
}

async function open(count: number): Promise<Machines> {
  const nodes = nodeNames(count).map((name, at) => ({ name, host: `${subnet}.${at + 1}` }));
  const sandbox = new Sandbox();
  await sandbox.ask('run', ['sh', '-ec', wiring(nodes)]).catch(async (error: Error) => {
    await sandbox.close();
    throw new Error(`could not build the run's network: ${error.message}`);
  });
  return {
    nodes,
    directory,
    async start(node, { name, command, args, env, files = {} }, watcher) {
      const server = `${node.name}-${name}`;
      sandbox.watchers.set(server, watcher);
      for (const [path, content] of Object.entries(files)) {
        await sandbox.ask('write', `${directory(node)}/${path}`, content);
      }
      // The user's own environment stays out: a server would take settings from it, such as ETCD_NAME or a proxy.
      const environment = { PATH: searchPath(), HOME: directory(node), ...env };
      const argv = ['nsenter', networkOf(node), '--', command, ...args];
      const restart = () => sandbox.ask('start', server, argv, directory(node), environment);
      await restart();
      return {
        pause: () => sandbox.ask('pause', server),
        resume: () => sandbox.ask('resume', server),
        kill: () => sandbox.ask('kill', server),
        restart,
      };
    },
    nft: (node, args) => sandbox.ask('run', ['nsenter', networkOf(node), 'nft', ...args]),
    dial: (address) => sandbox.ask('dial', address),
    close: () => sandbox.close(),
  };
}

/** Servers from the binaries on `PATH`, each node in a network namespace. The machine's own network is not touched. */
export const namespaces: Host = {
  name: 'namespaces',
  missing: async (recipe) => [...(await recipe.missing()), ...(await missingHere())],
  open: (_recipe, nodes) => open(nodes),
};
