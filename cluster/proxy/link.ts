import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Address } from '../../adapters/backend.ts';
import type { Heal, Link } from '../../nemesis/cluster.ts';

const loopback = '127.0.0.1';
const attemptsAtFreePorts = 20;

/** How long a connection stays silent after a lost reply, so that the server finishes the request before it closes. */
const silenceMs = 100;

interface Barrier {
  /** The hosts that are out of reach. */
  stops(host: string): boolean;
  held: (() => void)[];
}

/**
 * One client's way to a cluster: a TCP proxy with a loopback port for every port of every node. It never drops or
 * reorders bytes within a connection, which would corrupt HTTP/2. It holds them back, or ends the connection.
 */
export class ProxyLink implements Link {
  readonly #dial: (address: Address) => Promise<Socket>;
  readonly #routes = new Map<string, Address>();
  readonly #listeners: Server[] = [];
  readonly #sockets = new Set<Socket>();
  #barrier: Barrier | undefined;
  #losses: { untilNext: number; count: number } | undefined;

  constructor(dial: (address: Address) => Promise<Socket>) {
    this.#dial = dial;
  }

  /** Opens a way to one node. Its ports keep their distances, because Nacos's clients derive one from another. */
  async serve(host: string, ports: readonly number[]): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        const shift = (await this.#listen({ host, port: ports[0] }, 0)) - ports[0];
        for (const port of ports.slice(1)) await this.#listen({ host, port }, port + shift);
        return;
      } catch (error) {
        if (attempt === attemptsAtFreePorts) throw error;
      }
    }
  }

  route({ host, port }: Address): Address {
    const local = this.#routes.get(`${host}:${port}`);
    if (!local) throw new Error(`${host}:${port} is not an address of the cluster`);
    return local;
  }

  /** The `host:port` to dial for each `host:port` of the cluster. */
  routes(): Record<string, string> {
    return Object.fromEntries([...this.#routes].map(([address, { host, port }]) => [address, `${host}:${port}`]));
  }

  cut(stops: Barrier['stops'] = () => true): Heal {
    const { held } = (this.#barrier = { stops, held: [] } as Barrier);
    return async () => {
      this.#barrier = undefined;
      for (const step of held) step();
      return held.length > 0;
    };
  }

  loseReplies(): Heal {
    const losses = (this.#losses = { untilNext: 1, count: 0 });
    return async () => {
      this.#losses = undefined;
      return losses.count > 0;
    };
  }

  close(): void {
    for (const listener of this.#listeners) listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(target: Address, localPort: number): Promise<number> {
    const listener = createServer({ noDelay: true }, (client) => {
      this.#track(client);
      this.#pass(target, () =>
        this.#dial(target).then(
          (server) => this.#join(client, this.#track(server), target),
          () => client.destroy(),
        ),
      );
    });
    await once(listener.listen(localPort, loopback), 'listening');
    this.#listeners.push(listener);
    const { port } = listener.address() as AddressInfo;
    this.#routes.set(`${target.host}:${target.port}`, { host: loopback, port });
    return port;
  }

  #track(socket: Socket): Socket {
    this.#sockets.add(socket);
    // An error is followed by `close`, which is what gets passed on.
    return socket.on('error', () => {}).on('close', () => this.#sockets.delete(socket));
  }

  #pass({ host }: Address, step: () => unknown): void {
    if (this.#barrier?.stops(host)) this.#barrier.held.push(step);
    else step();
  }

  #join(client: Socket, server: Socket, target: Address): void {
    if (client.destroyed) return void server.destroy();
    let asked = false;
    let silent = false;
    client.on('data', (request) => {
      asked = true;
      this.#pass(target, () => server.write(request));
    });
    server.setNoDelay().on('data', (reply) => {
      if (asked && !silent && this.#losesReply()) {
        silent = true;
        setTimeout(() => client.destroy(), silenceMs).unref();
      }
      asked = false;
      if (!silent) this.#pass(target, () => client.write(reply));
    });
    client.on('close', () => this.#pass(target, () => server.destroySoon()));
    server.on('close', () => this.#pass(target, () => client.destroySoon()));
  }

  /** The gaps vary, so that a new connection gets past its handshake and each step of an operation has its turn. */
  #losesReply(): boolean {
    const losses = this.#losses;
    if (!losses || --losses.untilNext > 0) return false;
    losses.untilNext = 5 + (++losses.count % 7);
    return true;
  }
}
