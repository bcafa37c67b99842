import { spawn } from 'node:child_process';
import type { Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { isIP, isIPv6, type Server } from 'node:net';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import type { Address } from '../../adapters/backend.ts';
import { searchPath } from '../../adapters/programs.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import { dropToLink } from '../servers/firewall.ts';
import { Namespaces } from './namespaces.ts';
import { naming } from './naming.ts';
import type { PeerNetwork } from './peers.ts';
import { OpenPorts, type Wiring } from './wiring.ts';

/**
 * Every IPv4 address is local here, so a listener can take a server's, and any other is refused at once. The reset
 * that refuses a connection has the sequence number 0, by which the firewall keeps a list of them.
 */
const wiringScript = ({ address, allowed }: Wiring, hasPeers: boolean): string => `
  ${naming('dns')}
  replace /etc/resolv.conf 'nameserver 127.0.0.1'
  ${hasPeers ? 'nsenter --net=/proc/self/fd/3 ip link add master peers up type veth peer name eth0 netns $$' : 'ip link add eth0 type bridge'}
  ip -batch - <<END
    link set lo up
    link set eth0 up
    address add ${address}/32 dev eth0
    route add local default dev lo src ${address}
    ${hasPeers ? `route add ${address.replace(/\d+\.\d+$/, '128.0/17')} dev eth0 table local` : ''}
    ${allowed.flatMap(({ ip }) => (isIPv6(ip) ? `address replace ${ip}/128 dev lo nodad` : [])).join('\n')}
END
  nft 'add table ip client
    add set ip client refused { type ipv4_addr . inet_service; flags dynamic; size 8; }
    add chain ip client input { type filter hook input priority 0; }
    add rule ip client input iif lo tcp flags == (rst | ack) tcp sequence 0 add @refused { ip saddr . tcp sport }'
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

/** Returns the name that a DNS query asks for, and the reply: its address among `known`, or that there is no such name. */
function lookUp(query: Buffer, known?: ReadonlyMap<string, string>): { name: string; reply: Buffer } {
  const labels: string[] = [];
  let at = 12;
  for (; query[at] > 0; at += query[at] + 1) labels.push(query.toString('latin1', at + 1, at + 1 + query[at]));
  const name = labels.join('.');
  const address = known?.get(name.toLowerCase());
  const asksForIPv4 = query[at + 1] === 0 && query[at + 2] === 1;
  // The record points back at the question's name, and must not be cached.
  const record =
    address && asksForIPv4 ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 0, 0, 4, ...address.split('.').map(Number)] : [];
  const header = [query[0], query[1], 0x81, address ? 0x80 : 0x83, 0, 1, 0, Math.sign(record.length), 0, 0, 0, 0];
  return { name, reply: Buffer.concat([Buffer.from(header), query.subarray(12, at + 5), Buffer.from(record)]) };
}

/** A network with one client in it. It has no way out but the listeners that the runner holds, and its peers. */
export class ClientNetwork {
  readonly namespaces: Namespaces;
  readonly #name: string;
  readonly #wiring: Wiring;
  readonly #peers: PeerNetwork | undefined;
  readonly #names = new Set<string>();
  readonly #listeners: (UdpSocket | Server)[] = [];
  readonly #ports: OpenPorts;

  private constructor(namespaces: Namespaces, name: string, wiring: Wiring, peers?: PeerNetwork) {
    this.#peers = peers;
    this.namespaces = namespaces;
    this.#name = name;
    this.#wiring = wiring;
    this.#ports = new OpenPorts(wiring);
  }

  /** Throws if this machine cannot make one. */
  static async create(name: string, wiring: Wiring, peers?: PeerNetwork): Promise<ClientNetwork> {
    const [script, args] = [wiringScript(wiring, peers !== undefined), [name, hostsFile(name, wiring)]];
    try {
      const bridge = await peers?.join(name, wiring.address);
      return new ClientNetwork(
        await Namespaces.create(['mount', 'uts', 'net'], script, args, bridge),
        name,
        wiring,
        peers,
      );
    } catch (error) {
      peers?.leave(name);
      throw error;
    }
  }

  async listen(): Promise<void> {
    const ports = this.#ports.all;
    const [nameServer, ...listeners] = await listenIn(
      this.namespaces,
      ports.map(({ at }) => at),
    );
    nameServer.on('message', (query, { address, port }) => {
      const { name, reply } = lookUp(query, this.#peers?.addresses);
      nameServer.send(reply, port, address, () => {});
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
    // A program's commands dial its own ports, which are closed until it has started.
    const own = this.#peers ? ['127.0.0.1', this.#wiring.address] : [];
    const addresses = [...listing.matchAll(/([\d.]+) \. (\d+)/g)].flatMap(([, host, port]) =>
      own.includes(host) ? [] : `${host}:${port}`,
    );
    const known = [...this.#wiring.allowed.map(({ host }) => host), 'localhost'];
    return [
      ...addresses,
      ...[...this.#names]
        .filter((name) => !known.includes(name) && !/^fencepost-c\d+$/.test(name))
        .map((name) => `${name}:PORT`),
    ].sort();
  }

  close(): void {
    this.#peers?.leave(this.#name);
    for (const listener of this.#listeners.splice(0)) listener.close();
    this.#ports.close();
  }
}
