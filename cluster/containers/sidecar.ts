import type { Duplex } from 'node:stream';
import { ConstantBackoff, handleAll, retry } from 'cockatiel';
import type { Address, Node } from '../../adapters/backend.ts';
import type { Container, Engine } from './engine.ts';
import { runLabel, sidecarLabel } from './leftovers.ts';

/** Each node has a volume of its own here. */
export const directory = '/fencepost';

export interface RunOnEngine {
  engine: Engine;
  /** Names the run's network, and starts the name of each of its containers. */
  run: string;
}

/**
 * A node without its servers. It holds their address, mapped ports, firewall and files, so all these are there before a
 * server starts and stay over a kill. It also holds their PID namespace, and lives only while we hold its standard
 * input: when the runner dies, the kernel kills the servers.
 */
export interface Sidecar {
  node: Node;
  container: Container;
  /** Where a port of the node is reached from here. */
  mapped(port: number): Address;
  /** Returns what the command printed. */
  exec(command: string[]): Promise<string>;
  release(): void;
}

export async function startSidecar(
  { engine, run }: RunOnEngine,
  image: string,
  name: string,
  ports: readonly number[],
  network: { ExtraHosts?: string[]; Dns?: string[]; Sysctls?: Record<string, string> } = {},
): Promise<Sidecar> {
  const { host } = engine.info.containerRuntime;
  // The servers have no password, so only an engine on another machine opens their ports to the network.
  const local = host === 'localhost' || host === '127.0.0.1';
  const eachPort = <Value>(value: Value) => Object.fromEntries(ports.map((port) => [`${port}/tcp`, value]));
  const container = await engine.container.create({
    name: `${run}-${name}`,
    Hostname: name,
    Image: image,
    // While the shell waits for `cat`, it also reaps the orphans of a killed server.
    Entrypoint: ['sh', '-c', 'cat; exit'],
    Cmd: [],
    User: '0',
    OpenStdin: true,
    StdinOnce: true,
    Labels: { [runLabel]: run, [sidecarLabel]: '' },
    ExposedPorts: eachPort({}),
    NetworkingConfig: { EndpointsConfig: { [run]: { Aliases: [name] } } },
    HostConfig: {
      ...network,
      NetworkMode: run,
      CapAdd: ['NET_ADMIN'],
      PortBindings: eachPort([{ HostIp: local ? '127.0.0.1' : '', HostPort: '' }]),
      Mounts: [{ Type: 'volume', Source: `${run}-${name}`, Target: directory }],
    },
  });
  const stdin = (await container.attach({ stream: true, stdin: true, stdout: true, hijack: true })) as Duplex;
  const release = (): void => void stdin.destroy();
  stdin.on('error', release).resume();

  async function exec(command: string[]): Promise<string> {
    const { exitCode, output, stdout } = await engine.container.exec(container, command);
    if (exitCode !== 0) throw new Error(`${command[0]} failed in the sidecar of ${name}: ${output.trim()}`);
    return stdout;
  }

  try {
    await container.start();
    // A server's image may run as any user.
    await exec(['chmod', '777', directory]);
    const { Networks, Ports } = await settingsOf(container, ports);
    const mapped = (port: number): Address => ({
      host: local ? '127.0.0.1' : host,
      port: Number(Ports[`${port}/tcp`][0].HostPort),
    });
    return { node: { name, host: Networks[run].IPAddress }, container, mapped, exec, release };
  } catch (error) {
    release();
    throw error;
  }
}

/** Docker Desktop maps the ports a moment after the start. */
function settingsOf(container: Container, ports: readonly number[]) {
  return retry(handleAll, { maxAttempts: 100, backoff: new ConstantBackoff(100) }).execute(async () => {
    const { NetworkSettings } = await container.inspect();
    if (ports.every((port) => NetworkSettings.Ports[`${port}/tcp`]?.length)) return NetworkSettings;
    throw new Error('the engine mapped no ports');
  });
}
