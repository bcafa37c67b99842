import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { handleAll, retry } from 'cockatiel';
import type { Address } from '../../adapters/backend.ts';
import type { Link } from '../../nemesis/cluster.ts';
import type { Direction, Kind } from '../../nemesis/rule.ts';
import { realClock } from '../clock.ts';
import { type LinkConnection, RuledLink } from '../ruled-link.ts';
import { firstWords } from './words.ts';

const loopback = '127.0.0.1';
const attemptsAtFreePorts = 20;
const closePorts = 2000;

/** How long a connection stays silent after a lost message, so that the server finishes a request before it closes. */
const silenceMs = 100;

/** Sends a message in one direction of a connection: `deliver` runs once no rule holds it or an earlier one back. */
type OrderedSender = (kind: Kind, deliver: () => unknown, data?: Buffer) => void;

/** A socket that has ended its own half cannot send a reset. */
const reset = (socket: Socket): Socket => (socket.writable ? socket.resetAndDestroy() : socket.destroy());

/** What a link does besides relaying, on a cluster that we started. */
export interface LinkGuards extends Pick<Link, 'dropPackets'> {
  /** Whether a connection to one of its loopback ports may pass. */
  admits?(this: void, client: Socket): Promise<boolean>;
  /** Whether a watcher is told the first words of each message. */
  showsWords?: boolean;
}

/**
 * One client's link to a cluster: a TCP proxy with a loopback port for every port of every node. It never drops or
 * reorders bytes within a connection, which would corrupt HTTP/2. It holds them back, or ends the connection.
 */
export class ProxyLink extends RuledLink {
  readonly dropPackets: Link['dropPackets'];
  readonly #admits: LinkGuards['admits'];
  readonly #showsWords: boolean;
  readonly #dial: (address: Address) => Promise<Socket>;
  readonly #routes = new Map<string, Address>();
  readonly #listeners: Server[] = [];
  readonly #sockets = new Set<Socket>();

  constructor(
    dial: (address: Address) => Promise<Socket>,
    { admits, dropPackets, showsWords = false }: LinkGuards = {},
  ) {
    super(realClock());
    this.#dial = dial;
    this.#admits = admits;
    this.#showsWords = showsWords;
    this.dropPackets = dropPackets;
  }

  /** Listens for connections to one node. Ports that lie close keep their distances, because Nacos's clients derive one from another. */
  async serve(host: string, ports: readonly number[]): Promise<void> {
    await retry(handleAll, { maxAttempts: attemptsAtFreePorts }).execute(async () => {
      const shift = (await this.#listen({ host, port: ports[0] }, 0)) - ports[0];
      for (const port of ports.slice(1)) {
        await this.#listen({ host, port }, Math.abs(port - ports[0]) <= closePorts ? port + shift : 0);
      }
    });
  }

  /** Relays a client's connection to a server. */
  accept(client: Socket, target: Address): void {
    this.#track(client);
    const connection = this.newConnection(target.host, () => reset(client));
    const toServer = this.#sender(connection, 'to-server', client);
    toServer('connect', () =>
      this.#dial(target).then(
        (server) => this.#join(connection, client, this.#track(server), toServer),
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

  close(): void {
    for (const listener of this.#listeners) listener.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  async #listen(target: Address, localPort: number): Promise<number> {
    const listener = createServer({ noDelay: true, allowHalfOpen: true }, async (client) => {
      client.on('error', () => {});
      const admitted = (await this.#admits?.(client)) ?? true;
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

  #sender(connection: LinkConnection, direction: Direction, client: Socket): OrderedSender {
    const queue: { step?: () => unknown }[] = [];
    // Once a message is withheld, nothing but the close follows it.
    let silent = false;
    return (kind, deliver, data) => {
      if (silent && kind !== 'close') return;
      const entry: (typeof queue)[number] = {};
      queue.push(entry);
      const content = data && (() => ({ bytes: data.length, words: this.#showsWords ? firstWords(data) : undefined }));
      this.pass(connection, { kind, direction, content }, (ending) => {
        entry.step = () => {
          if (kind === 'close' || !(silent || ending)) return deliver();
          silent = true;
          if (ending === 'reset') connection.reset();
          if (ending === 'lose') setTimeout(() => client.destroy(), silenceMs).unref();
        };
        while (queue[0]?.step) queue.shift()!.step!();
      });
    };
  }

  #join(connection: LinkConnection, client: Socket, server: Socket, toServer: OrderedSender): void {
    if (client.destroyed) return void server.destroy();
    const toClient = this.#sender(connection, 'to-client', client);
    let answered = 0;
    client.on('data', (request: Buffer) => {
      this.count(connection);
      toServer('request', () => server.write(request), request);
    });
    server.setNoDelay().on('data', (data: Buffer) => {
      const kind = answered < connection.latest ? 'reply' : 'push';
      answered = connection.latest;
      toClient(kind, () => client.write(data), data);
    });

    let wasReset = false;
    const ended = () => this.open.delete(connection);
    // The client learns of it as of any close, so one that is also cut off goes on believing in its connection.
    connection.reset = () => {
      wasReset = true;
      ended();
      reset(server);
    };
    this.open.add(connection);
    const passOn = (ending: 'end' | 'destroySoon') => () =>
      toServer('close', () => {
        ended();
        server[ending]();
      });
    // A client may close its own half, and still wait for the reply.
    if (client.readableEnded) passOn('end')();
    client.on('end', passOn('end')).on('close', passOn('destroySoon'));
    server.on('end', ended).on('close', () => {
      ended();
      toClient('close', () => (wasReset ? reset(client) : client.destroySoon()));
    });
  }
}
