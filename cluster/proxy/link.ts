import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Address } from '../../adapters/backend.ts';
import type { DelayRule, Direction, Heal, Link } from '../../nemesis/cluster.ts';
import { realClock } from '../clock.ts';
import { MessageDelays } from './delays.ts';

const loopback = '127.0.0.1';
const attemptsAtFreePorts = 20;
const closePorts = 2000;

/** How long a connection stays silent after a lost reply, so that the server finishes the request before it closes. */
const silenceMs = 100;

/** Takes a step in one direction of a connection, such as a write, once no fault holds it or an earlier step back. */
type OrderedSender = (step: () => unknown) => void;

/** What a link does besides relaying, on a cluster that we started. */
export interface LinkGuards {
  /** Whether a connection to one of its loopback ports may pass. */
  admits?(client: Socket): Promise<boolean>;
  /** Has the kernel drop the packets of a cut, so that keepalives fail. */
  dropPackets?(isCutOff: (host: string) => boolean): Heal;
}

/**
 * One client's link to a cluster: a TCP proxy with a loopback port for every port of every node. It never drops or
 * reorders bytes within a connection, which would corrupt HTTP/2. It holds them back, or ends the connection.
 */
export class ProxyLink implements Link {
  readonly #dial: (address: Address) => Promise<Socket>;
  readonly #routes = new Map<string, Address>();
  readonly #listeners: Server[] = [];
  readonly #sockets = new Set<Socket>();
  /** A function for each open connection, which resets it. */
  readonly #resets = new Set<() => void>();
  readonly #delays = new MessageDelays<{ direction: Direction; host: string }>(realClock().after);
  readonly #losses = new Set<{ untilNext: number; count: number }>();
  readonly #guards: LinkGuards;
  #sent = 0;

  constructor(dial: (address: Address) => Promise<Socket>, guards: LinkGuards = {}) {
    this.#dial = dial;
    this.#guards = guards;
  }

  /** Listens for connections to one node. Ports that lie close keep their distances, because Nacos's clients derive one from another. */
  async serve(host: string, ports: readonly number[]): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        const shift = (await this.#listen({ host, port: ports[0] }, 0)) - ports[0];
        for (const port of ports.slice(1)) {
          await this.#listen({ host, port }, Math.abs(port - ports[0]) <= closePorts ? port + shift : 0);
        }
        return;
      } catch (error) {
        if (attempt === attemptsAtFreePorts) throw error;
      }
    }
  }

  /** Relays a client's connection to a server. */
  accept(client: Socket, target: Address): void {
    this.#track(client);
    const toServer = this.#sender('request', target);
    toServer(() =>
      this.#dial(target).then(
        (server) => this.#join(client, this.#track(server), toServer, this.#sender('reply', target)),
        () => client.destroy(),
      ),
    );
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

  sent(): number {
    return this.#sent;
  }

  /** `isCutOff` limits the cut to some hosts. */
  cut(isCutOff: (host: string) => boolean = () => true): Heal {
    const release = this.#delays.add(({ host }) => (isCutOff(host) ? Infinity : 0));
    const stopDropping = this.#guards.dropPackets?.(isCutOff);
    return async () => {
      const dropped = (await stopDropping?.()) ?? false;
      return (await release()) || dropped;
    };
  }

  delay(rule: DelayRule): Heal {
    return this.#delays.add(({ direction }) => rule(direction));
  }

  loseReplies(): Heal {
    const losses = { untilNext: 1, count: 0 };
    this.#losses.add(losses);
    return async () => {
      this.#losses.delete(losses);
      return losses.count > 0;
    };
  }

  reset(): boolean {
    const resets = [...this.#resets];
    this.#resets.clear();
    for (const reset of resets) reset();
    return resets.length > 0;
  }

  close(): void {
    for (const listener of this.#listeners) listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(target: Address, localPort: number): Promise<number> {
    const listener = createServer({ noDelay: true, allowHalfOpen: true }, async (client) => {
      client.on('error', () => {});
      const admitted = (await this.#guards.admits?.(client)) ?? true;
      if (admitted && listener.listening) this.accept(client, target);
      else client.destroy();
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

  #sender(direction: Direction, { host }: Address): OrderedSender {
    const message = { direction, host };
    const queue: { step: () => unknown; due: boolean }[] = [];
    return (step) => {
      const entry = { step, due: false };
      queue.push(entry);
      this.#delays.pass(message, () => {
        entry.due = true;
        while (queue[0]?.due) queue.shift()!.step();
      });
    };
  }

  #join(client: Socket, server: Socket, toServer: OrderedSender, toClient: OrderedSender): void {
    if (client.destroyed) return void server.destroy();
    let asked = false;
    let silent = false;
    client.on('data', (request) => {
      asked = true;
      this.#sent++;
      toServer(() => server.write(request));
    });
    server.setNoDelay().on('data', (reply) => {
      if (asked && !silent && this.#losesReply()) {
        silent = true;
        setTimeout(() => client.destroy(), silenceMs).unref();
      }
      asked = false;
      if (!silent) toClient(() => client.write(reply));
    });

    let wasReset = false;
    // The client learns of it as of any close, so one that is also cut off goes on believing in its connection.
    const reset = (): void => {
      wasReset = true;
      server.resetAndDestroy();
    };
    this.#resets.add(reset);
    const passOn = (ending: 'end' | 'destroySoon') => () =>
      toServer(() => {
        this.#resets.delete(reset);
        server[ending]();
      });
    // A client may close its own half, and still wait for the reply.
    if (client.readableEnded) passOn('end')();
    client.on('end', passOn('end')).on('close', passOn('destroySoon'));
    server.on('end', () => this.#resets.delete(reset));
    server.on('close', () => {
      this.#resets.delete(reset);
      toClient(() => (wasReset && client.writable ? client.resetAndDestroy() : client.destroySoon()));
    });
  }

  /** The gaps vary, so that a new connection gets past its handshake and every step of an operation is hit sometimes. */
  #losesReply(): boolean {
    let loses = false;
    for (const losses of this.#losses) {
      if (--losses.untilNext > 0) continue;
      losses.untilNext = 5 + (++losses.count % 7);
      loses = true;
    }
    return loses;
  }
}
