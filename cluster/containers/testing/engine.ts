import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { missingPrograms, searchPath } from '../../../adapters/programs.ts';
import { needs } from '../../../testing/needs.ts';
import { runFolders } from '../../../testing/stories.ts';

const checkout = fileURLToPath(new URL('../../../', import.meta.url));
const nobody = '65534';

const missing = await missingPrograms({
  dockerd: 'docker.io',
  docker: 'docker.io',
  busybox: 'busybox-static',
  nft: 'nftables',
  ip: 'iproute2',
  setpriv: 'util-linux',
  'redis-server': 'redis-server',
  etcd: 'etcd-server',
});
const lacks = [...missing.map(({ what }) => what), ...(process.getuid?.() === 0 ? [] : ['root, to start an engine'])];
if (lacks.length === 0 && (await execa('unshare', ['--net', '--pid', '--fork', 'true'], { reject: false })).failed) {
  lacks.push('the right to make namespaces');
}
export const canStartEngine = lacks.length === 0;
export const needsEngine = needs(lacks.join(' and '), canStartEngine);

/**
 * A Docker engine in network, mount and PID namespaces of its own. It has no route out, touches neither the machine's
 * network nor any engine that runs there, and ends with this process.
 */
export async function startEngine() {
  const root = mkdtempSync(join(tmpdir(), 'fencepost-engine-'));
  chmodSync(root, 0o755);
  for (const folder of ['bin', 'checkout', 'home']) mkdirSync(join(root, folder));
  chmodSync(join(root, 'home'), 0o777);
  runFolders.add(join(root, 'home'));
  writeFileSync(join(root, 'bin/node'), '');
  writeFileSync(join(root, 'daemon.json'), '{}');
  const address = `unix://${root}/docker.sock`;
  const script = `
    ip link set lo up
    mount -t tmpfs run /run
    mount -t tmpfs data "$1/data" -o X-mount.mkdir
    [ ! -d /etc/docker ] || mount -t tmpfs etc /etc/docker
    mount --bind "$2" "$1/checkout"
    mount --bind "$3" "$1/bin/node"
    unshare --pid --mount-proc --kill-child sh -c '"$@" & read -r _' sh \\
      dockerd --config-file "$1/daemon.json" --data-root "$1/data" --host "unix://$1/docker.sock" --group ${nobody} \\
      >"$1/log" 2>&1 || true`;
  const daemon = execa('unshare', ['--net', '--mount', 'sh', '-ec', script, 'sh', root, checkout, process.execPath], {
    env: { PATH: searchPath() },
    extendEnv: false,
    reject: false,
  });
  const enter = [`--net=/proc/${daemon.pid}/ns/net`, `--mount=/proc/${daemon.pid}/ns/mnt`];
  const docker = (args, options = {}) =>
    execa('docker', args, {
      env: { PATH: searchPath(), DOCKER_HOST: address, HOME: root },
      extendEnv: false,
      ...options,
    });

  async function stop() {
    // A paused container would outlast the kill that ends the namespace.
    const { stdout } = await docker(['ps', '--all', '--quiet'], { reject: false });
    if (stdout) await docker(['rm', '--force', ...stdout.split('\n')], { reject: false });
    daemon.stdin.end();
    await daemon;
    rmSync(root, { recursive: true, force: true });
  }

  for (let attempt = 0; (await docker(['info'], { reject: false })).failed; attempt++) {
    if (attempt === 300 || daemon.exitCode !== null) {
      const { all } = await execa('tail', [join(root, 'log')], { all: true, reject: false });
      await stop();
      throw new Error(`the engine did not start: ${(await daemon).stderr} ${all}`);
    }
    await sleep(200);
  }

  /** Runs Node beside the engine as a user without root, who has no other program. */
  function node(args, { env = {}, user = nobody, ...options } = {}) {
    const demote = ['setpriv', `--reuid=${user}`, `--regid=${user}`, '--clear-groups'];
    const own = {
      PATH: join(root, 'bin'),
      HOME: join(root, 'home'),
      DOCKER_HOST: address,
      // testcontainers looks for the engine elsewhere when it finds /.dockerenv, as on some CI machines.
      TESTCONTAINERS_HOST_OVERRIDE: 'localhost',
      ...env,
    };
    const settings = Object.entries(own).map(([name, value]) => `${name}=${value}`);
    const command = [...enter, ...demote, 'env', '-i', '-C', own.HOME, ...settings, 'node', ...args];
    return execa('nsenter', command, { reject: false, ...options });
  }

  /** Every container, network and volume, but for the engine's own. */
  async function leftovers() {
    const lists = [
      ['ps', '--all', '--format', '{{.Names}}'],
      ['network', 'ls', '-q', '-f', 'type=custom'],
      ['volume', 'ls', '-q'],
    ];
    const listed = await Promise.all(lists.map((args) => docker(args)));
    return listed.flatMap(({ stdout }) => stdout.split('\n').filter(Boolean));
  }

  const fencepost = (args, options) => node([join(root, 'checkout/dist/bin/fencepost.js'), ...args], options);
  return { root, docker, node, fencepost, leftovers, stop };
}
