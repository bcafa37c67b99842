import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Missing, Node, NodeCommand } from '../../adapters/backend.ts';
import { missingPrograms, searchPath } from '../../adapters/programs.ts';
import { subnet } from '../client-host/host.ts';
import { dropToLink } from '../servers/firewall.ts';
import type { Host, Machines } from '../servers/host.ts';
import { inBatches } from '../servers/nft.ts';
import { nodeNames } from '../testbed.ts';
import { Sandbox, unshareArgs } from './sandbox.ts';
import { showingFilesOf } from './server-files.ts';
import type { TreeSpec } from './supervisor.ts';

/** A file system in memory is mounted here, seen only inside the run's namespaces and freed with them. */
const root = '/dev/shm';

/** A server sees no process but its own. The shell stays as process 1, where it adopts and reaps orphans. */
const ownPidNamespace = ['unshare', '--pid', '--mount-proc', '--kill-child', 'sh', '-c', '"$@"; exit $?', 'sh'];

const directory = ({ name }: Node): string => `${root}/${name}`;
const networkOf = ({ name }: Node): string => `--net=${root}/${name}.net`;

/** The script that gives each node a network namespace, joined to the others by a bridge. Any user may bind any port there. */
function wiring(nodes: readonly Node[]): string {
  const eachNode = nodes.map(
    (node) => `
      mkdir -m 777 ${directory(node)}
      touch ${root}/${node.name}.net
      unshare ${networkOf(node)} ip link set lo up
      ip link add ${node.name} up master bridge0 type veth peer name eth0 netns ${root}/${node.name}.net
      nsenter ${networkOf(node)} sh -ec 'ip address add ${node.host}/16 dev eth0; ip link set eth0 up'
      nsenter ${networkOf(node)} sh -c 'echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start' || true`,
  );
  return `
    mount -t tmpfs fencepost ${root}
    ip link add bridge0 up type bridge
    ip address add ${subnet}.0.254/16 dev bridge0
    ip link set lo up
    ip route add local ${subnet}.128.0/17 dev lo
    ${eachNode.join('')}`;
}

async function missingHere(): Promise<Missing[]> {
  if (process.platform !== 'linux') return [{ what: 'Linux', install: 'use --host containers' }];
  const utilLinux = { unshare: 'util-linux', nsenter: 'util-linux', mount: 'util-linux' };
  const ip = { apt: 'iproute2', dnf: 'iproute', apk: 'iproute2', pacman: 'iproute2' };
  const programs = { ...utilLinux, ip, nft: 'nftables' };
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

const nobody = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups', '--no-new-privs', '--'];

/**
 * Returns what to put before a command so that it runs without root. Root becomes `nobody`. A user who is root only inside
 * a user namespace cannot, and enters another.
 */
async function chooseDemotion(sandbox: Sandbox): Promise<(command: NodeCommand) => string[]> {
  const inUserNamespace = ['unshare', '--user', '--'];
  const works = (demotion: string[]) => sandbox.call('exec', [...demotion, 'true']);
  // The same few commands are run again and again, to ask whether a server is ready.
  const known = new Map<string, string[]>();
  function asNobody(command: NodeCommand): string[] {
    const key = JSON.stringify(command);
    if (!known.has(key)) known.set(key, [...showingFilesOf(command, `${root}/real`), ...nobody]);
    return known.get(key)!;
  }
  return works(nobody).then(
    () => asNobody,
    () => works(inUserNamespace).then(() => () => inUserNamespace),
  );
}

async function open(count: number): Promise<Machines> {
  const nodes = nodeNames(count).map((name, at) => ({ name, host: `${subnet}.0.${at + 1}` }));
  const sandbox = new Sandbox();
  const demote = await sandbox
    .call('exec', ['sh', '-ec', wiring(nodes)])
    .then(() => chooseDemotion(sandbox))
    .catch(async (error: Error) => {
      await sandbox.close();
      throw new Error(`could not make the run's nodes: ${error.message}`);
    });
  const onNode = (node: Node, { command, args, env }: NodeCommand, moreEnv = {}): TreeSpec => ({
    // The variables are set after the last of our own programs has started, so that LD_PRELOAD reaches only the server.
    argv: [
      'nsenter',
      networkOf(node),
      '--',
      ...ownPidNamespace,
      ...demote({ command, args, env }),
      'env',
      ...Object.entries(moreEnv).map((pair) => pair.join('=')),
      command,
      ...args,
    ],
    cwd: directory(node),
    // The user's own environment stays out: a server would take settings from it, such as ETCD_NAME or a proxy.
    env: { PATH: searchPath(), HOME: directory(node), ...env },
  });
  const nftOfLinks = inBatches((script) => sandbox.call('exec', ['nft', script]));
  return {
    nodes,
    directory,
    async start(node, server, watcher) {
      const name = `${node.name}-${server.name}`;
      sandbox.watchers.set(name, watcher);
      const restart = (env = {}) => sandbox.call('start', name, onNode(node, server, env));
      await restart();
      return {
        pause: () => sandbox.call('pause', name),
        resume: () => sandbox.call('resume', name),
        kill: () => sandbox.call('kill', name),
        restart,
      };
    },
    run: (node, command, timeoutMs) => sandbox.call('run', onNode(node, command), timeoutMs),
    shell: (node, script, ...args) => sandbox.call('exec', ['sh', '-ec', script, 'sh', ...args], directory(node)),
    nft: (node, script) => sandbox.call('exec', ['nsenter', networkOf(node), 'nft', script]),
    dial: (address, from) => sandbox.call('dial', address, from),
    dropPackets: (from, hosts) => dropToLink(nftOfLinks, `ip saddr { ${hosts.join(', ')} } ip daddr ${from}`),
    routedHere: false,
    close: () => sandbox.close(),
  };
}

/** Servers from the binaries on `PATH`, each node in a network namespace. The machine's own network is not touched. */
export const namespaces: Host = {
  name: 'namespaces',
  missing: async (recipe) => [...(await recipe.missing()), ...(await missingHere())],
  open: (_recipe, nodes) => open(nodes),
};
