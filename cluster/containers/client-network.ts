import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, isIP, isIPv4, type Server } from 'node:net';
import { networkInterfaces } from 'node:os';
import { OpenPorts, type Wiring } from '../client-host/wiring.ts';
import { isFromThisUser } from '../proxy/same-user.ts';
import type { StartupContext } from '../servers/host.ts';
import { causeOf, type Engine, findEngine } from './engine.ts';
import { obtainSidecar } from './images.ts';
import { removeRun, runLabel, startSweeper } from './leftovers.ts';
import { type RunOnEngine, type Sidecar, startSidecar } from './sidecar.ts';

/** The name by which an engine in a virtual machine leads to this machine's loopback. */
const thisMachine = 'host.docker.internal';

interface Bridge extends RunOnEngine {
  image: string;
  subnet: string;
  /** This machine's address on it, if the engine runs on this machine's own kernel. */
  gateway?: string;
}

/** Sends what a client dials to our listeners, lets it reach its peers, and refuses all else. */
const firewall = (
  { subnet }: Bridge,
  runner: string,
  redirects: { host: string; port: number; to: number }[],
): string => `
  add table ip client
  add chain ip client redirects { type nat hook output priority -100; }
  add chain ip client sources { type nat hook postrouting priority 100; }
  add chain ip client exits { type filter hook output priority 0; }
  ${redirects.map(({ host, port, to }) => `add rule ip client redirects ip daddr ${host} tcp dport ${port} dnat to ${runner}:${to}`).join('\n')}
  add rule ip client sources ip daddr ${runner} masquerade
  add rule ip client exits ct status dnat accept
  add rule ip client exits oif lo accept
  add rule ip client exits ip daddr ${subnet} ip daddr != ${runner} accept
  add rule ip client exits reject`;

/** A Docker network for the copies of a run's programs. It goes when the last of them has left, or this process has. */
export class ContainerNetwork {
  #bridge: Promise<Bridge> | undefined;
  #hosts = 0;
  #cleanUps: (() => unknown)[] = [];

  /** Makes a host with this name. With `wiring`, it reaches only that and the other hosts. */
  async join(name: string, wiring: Wiring | undefined, startup: StartupContext) {
    this.#hosts++;
    const leave = async (): Promise<void> => {
      if (--this.#hosts > 0) return;
      this.#bridge = undefined;
      for (const cleanUp of this.#cleanUps.splice(0)) await cleanUp();
    };
    try {
      const bridge = await (this.#bridge ??= this.#create(startup));
      const names = (wiring?.allowed ?? []).flatMap(({ host, ip }) => (isIP(host) ? [] : `${host}:${ip}`));
      await bridge.engine.container.dockerode.createVolume({
        Name: `${bridge.run}-${name}`,
        Labels: { [runLabel]: bridge.run },
      });
      const sidecar = await startSidecar(bridge, bridge.image, name, [], {
        ExtraHosts: [...names, ...(bridge.gateway ? [] : [`${thisMachine}:host-gateway`])],
        // No query leaves the host, and a connection to the loopback may be redirected.
        ...(wiring && { Dns: ['127.0.0.1'], Sysctls: { 'net.ipv4.conf.all.route_localnet': '1' } }),
      });
      this.#cleanUps.push(() => sidecar.release());
      if (wiring) await this.#wire(bridge, sidecar, wiring);
      return { engine: bridge.engine, run: bridge.run, sidecar, leave };
    } catch (error) {
      await leave();
      throw new Error(`could not make a container for a copy: ${causeOf(error)}`, { cause: error });
    }
  }

  async #create(startup: StartupContext): Promise<Bridge> {
    const engine = await findEngine();
    const docker = engine.container.dockerode;
    const image = await obtainSidecar(engine, startup);
    const run = `fencepost-${randomBytes(6).toString('hex')}`;
    const stopSweeper = startSweeper(run);
    this.#cleanUps.push(async () => (await removeRun(docker, run).catch(() => false)) && stopSweeper());
    const network = await docker.createNetwork({ Name: run, Driver: 'bridge', Labels: { [runLabel]: run } });
    const [{ Subnet, Gateway }] = (await network.inspect()).IPAM!.Config!;
    return { engine, run, image, subnet: Subnet!, gateway: isOnThisKernel(engine) ? Gateway : undefined };
  }

  async #wire(bridge: Bridge, sidecar: Sidecar, wiring: Wiring): Promise<void> {
    const ports = new OpenPorts(wiring);
    const listeners: Server[] = [];
    this.#cleanUps.push(() => [...listeners, ports].forEach((open) => open.close()));
    const { gateway } = bridge;
    const isHere = Object.values(networkInterfaces()).some((addresses) =>
      addresses?.some(({ address }) => address === gateway),
    );
    if (gateway && !isHere) throw new Error('its engine must run on this machine, with root or as Docker Desktop');
    const redirects = [];
    for (const { at, accept } of ports.all.filter((port) => isIPv4(port.at.host))) {
      const listener = createServer({ noDelay: true, allowHalfOpen: true }, async (socket) => {
        socket.on('error', () => {});
        if (gateway ? socket.remoteAddress === sidecar.node.host : await isFromThisUser(socket)) accept(socket);
        else socket.destroy();
      });
      listeners.push(listener);
      await once(listener.listen(0, gateway ?? '127.0.0.1'), 'listening');
      redirects.push({ ...at, to: (listener.address() as AddressInfo).port });
    }
    const runner = gateway ?? /^([\d.]+)\s+host\.docker\.internal/m.exec(await sidecar.exec(['cat', '/etc/hosts']))![1];
    await sidecar.exec(['nft', firewall(bridge, runner, redirects)]);
  }
}

const isOnThisKernel = ({ info }: Engine): boolean =>
  process.platform === 'linux' && !info.containerRuntime.operatingSystem.includes('Docker Desktop');
