import { spawn } from 'node:child_process';
import type { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { connect, isIP, isIPv6, type Server, type Socket } from 'node:net';
import { createRequire } from 'node:module';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { spell } from '../../adapters/address.ts';
import type { Address } from '../../adapters/backend.ts';
import { searchPath } from '../../adapters/programs.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import { dropToLink } from '../servers/firewall.ts';
import type { Allowed } from './allow.ts';
import { Namespaces } from './namespaces.ts';
import { naming } from './naming.ts';

/** A port of a server. The client may dial it by either address. */
export interface Route {
  server: Address;
  loopback: Address;
}

/** All that a client's network leads to. */
export interface Wiring {
  /** The client's own IP address. */
  address: string;
  routes: readonly Route[];
  /** Takes a connection that the client has made to a server. */
  accept(socket: Socket, server: Address): void;
  allowed: readonly Allowed[];
}

/**
 * Every IPv4 address is local here, so a listener can take a server's, and any other is refused at once. The reset
 * that refuses a connection has the sequence number 0, by which the firewall keeps a list of them.
 */
const wiringScript = ({ address, allowed }: Wiring): string => `
  ${naming('dns')}
  replace /etc/resolv.conf 'nameserver 127.0.0.1'
  ip -batch - <<END
    link set lo up
    link add eth0 up type bridge
    address add ${address}/32 dev eth0
    route add local default dev lo src ${address}
    ${allowed.flatMap(({ ip }) => (isIPv6(ip) ? `address replace ${ip}/128 dev lo nodad` : [])).join('\n')}
END
  nft 'add table ip client
    add set ip client refused { type ipv4_addr . inet_service; flags dynamic; size 8; }
    add chain ip client input { type filter hook input priority 0; }
    add rule ip client input tcp flags == (rst | ack) tcp sequence 0 add @refused { ip saddr . tcp sport }'
  # Where the kernel can, it repeats an attempt to connect every second, so the attempt succeeds soon after a cut.
  { echo 60 > /proc/sys/net/ipv4/tcp_syn_linear_timeouts; } 2>/dev/null || true`;

const hostsFile = (name: string, { address, allowed }: Wiring): string =>
  [
    '127.0.0.1 localhost',
    `${address} ${name}`,
    ...allowed.flatMap(({ ip, host }) => (isIP(host) ? [] : `${ip} ${host}`)),
  ].join('\n');

/** Opens a name server's socket and a listener for each address in the namespaces. */
async function listenIn(namespaces: Namespaces, addresses: Address[]): Promise<[UdpSocket, ...Server[]]> {
  const program = createRequire(import.meta.url).resolve('#listener');
  const [command, ...args] = namespaces.privileged([process.execPath, program, JSON.stringify(addresses)]);
  const env = { PATH: searchPath() };
  const listener = spawn(command, args, { detached: true, env, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  const sockets: unknown[] = [];
  listener.on('message', (_, socket) => sockets.push(socket) > addresses.length && listener.disconnect());
  const [errors] = await Promise.all([text(listener.stderr!), once(listener, 'exit')]);
  if (sockets.length > addresses.length) return sockets as [UdpSocket, ...Server[]];
  throw new Error(`could not listen in a client's network: ${/^\w*Error: (.*)/m.exec(errors)?.[1] ?? errors.trim()}`);
}

/** Replies to a DNS query that there is no such name, and returns the name. */
function denyName(query: Buffer, reply: (answer: Buffer) => void): string {
  const labels: string[] = [];
  let at = 12;
  for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
  const header = [query[0], query[1], 0x81, 0x83, 0, 1, 0, 0, 0, 0, 0, 0];
  reply(Buffer.concat([Buffer.from(header), query.subarray(12, at + 5)]));
  return labels.join('.');
}

/** A network with one client in it. It has no way out but the listeners that the runner holds. */
export class ClientNetwork {
  readonly namespaces: Namespaces;
  readonly #name: string;
  readonly #wiring: Wiring;
  readonly #names = new Set<string>();
  readonly #listeners: (UdpSocket | Server)[] = [];
  readonly #allowedSockets = new Set<Socket>();

  private constructor(namespaces: Namespaces, name: string, wiring: Wiring) {
    this.namespaces = namespaces;
    this.#name = name;
    this.#wiring = wiring;
  }

  /** Throws if this machine cannot make one. */
  static async create(name: string, wiring: Wiring): Promise<ClientNetwork> {
    const script = wiringScript(wiring);
    const namespaces = await Namespaces.create(['mount', 'uts', 'net'], script, name, hostsFile(name, wiring));
    return new ClientNetwork(namespaces, name, wiring);
  }

  async listen(): Promise<void> {
    const wiring = this.#wiring;
    const allowed = wiring.allowed.map(({ ip, host, port }) => ({
      at: { host: ip, port },
      accept: (socket: Socket) => this.#passOn(socket, { host, port }),
    }));
    const servers = wiring.routes.flatMap(({ server, loopback }) =>
      [server, loopback].map((at) => ({ at, accept: (socket: Socket) => wiring.accept(socket, server) })),
    );
    // Where two have the same address, the last wins, so no `--allow` leads around the link.
    const ports = [...new Map([...allowed, ...servers].map((port) => [spell(port.at), port])).values()];
    const [nameServer, ...listeners] = await listenIn(
      this.namespaces,
      ports.map(({ at }) => at),
    );
    nameServer.on('message', (query, { address, port }) => {
      const name = denyName(query, (answer) => nameServer.send(answer, port, address, () => {}));
      if (this.#names.size < 8 && /^[\w.-]+$/.test(name) && !name.endsWith('.arpa')) this.#names.add(name);
    });
    for (const [at, listener] of listeners.entries()) {
      listener.on('connection', (socket) =>
        ports[at].accept(Object.assign(socket.setNoDelay(), { allowHalfOpen: true })),
      );
    }
    this.#listeners.push(nameServer, ...listeners);
  }

  /** Drops the packets between the client and these servers. */
  dropPackets(hosts: readonly string[]): Promise<Heal> {
    const cutOff = this.#wiring.routes.filter(({ server }) => hosts.includes(server.host));
    const addresses = cutOff.flatMap(({ server, loopback }) => [server, loopback]);
    const set = `{ ${addresses.map(({ host, port }) => `${host} . ${port}`).join(', ')} }`;
    return dropToLink(this.namespaces.nft, `ip daddr . tcp dport ${set}`);
  }

  /** What the client has tried to reach in vain, each as `--allow` would take it. */
  async refused(): Promise<string[]> {
    const listing = await this.namespaces.nft('list set ip client refused').catch(() => '');
    const addresses = [...listing.matchAll(/([\d.]+) \. (\d+)/g)].map(([, host, port]) => `${host}:${port}`);
    const known = [...this.#wiring.allowed.map(({ host }) => host), 'localhost', this.#name];
    return [
      ...addresses,
      ...[...this.#names].filter((name) => !known.includes(name)).map((name) => `${name}:PORT`),
    ].sort();
  }

  close(): void {
    for (const listener of this.#listeners.splice(0)) listener.close();
    for (const socket of this.#allowedSockets) socket.destroy();
  }

  #passOn(client: Socket, address: Address): void {
    const server = connect({ ...address, noDelay: true, allowHalfOpen: true });
    this.#allowedSockets.add(client);
    pipeline(client, server, client, () => this.#allowedSockets.delete(client));
  }
}
