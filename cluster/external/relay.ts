// Stands between a client's link and the user's server, and does for an adapter what the URL asks: TLS, and a database.
import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect as connectSecurely } from 'node:tls';
import { identity, spell } from '../../adapters/address.ts';
import type { Address, Connection } from '../../adapters/backend.ts';
import { dial } from './reach.ts';

/** The first byte of a TLS handshake. */
const handshake = 0x16;

export interface RelayRules {
  /** How to reach the server for a client that does not speak TLS itself. */
  tls?: Connection['tls'];
  /** Passes on what the two say, in the place of a plain copy. */
  pass?(this: void, client: Duplex, server: Duplex): Promise<void>;
  /** A client was turned away, because `pass` cannot read what it encrypts. */
  refused(this: void): void;
}

async function serve(client: Socket, address: Address, { tls, pass, refused }: RelayRules): Promise<void> {
  const [first] = (await once(client, 'data')) as [Buffer];
  client.pause().unshift(first);
  const encrypted = first[0] === handshake;
  if (encrypted && pass) {
    refused();
    return void client.destroy();
  }
  const socket = (await dial(address)).setNoDelay();
  // gRPC's servers want HTTP/2 announced.
  const ALPNProtocols = first.toString('latin1', 0, 4) === 'PRI ' ? ['h2'] : undefined;
  const server =
    tls && !encrypted ? connectSecurely({ socket, ...tls, ...identity(address.host), ALPNProtocols }) : socket;
  // Whatever has arrived is passed on first.
  server.on('error', () => {}).on('close', () => setImmediate(() => client.destroySoon()));
  client.on('close', () => server.destroySoon());
  if (server !== socket) await once(server, 'secureConnect');
  if (client.destroyed) server.destroy();
  else if (pass) await pass(client, server);
  else client.pipe(server).pipe(client);
}

/** A listener on the loopback for each of the user's servers. */
export class Relays {
  readonly #rules: RelayRules;
  readonly #listeners = new Map<string, Promise<Server>>();

  constructor(rules: RelayRules) {
    this.#rules = rules;
  }

  async dial(address: Address): Promise<Socket> {
    const name = spell(address);
    if (!this.#listeners.has(name)) this.#listeners.set(name, this.#listen(address));
    const { port } = (await this.#listeners.get(name)!).address() as AddressInfo;
    return dial({ host: '127.0.0.1', port });
  }

  /** Connections end with the links that made them. */
  async close(): Promise<void> {
    for (const listener of this.#listeners.values()) (await listener).close();
  }

  async #listen(address: Address): Promise<Server> {
    const listener = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
      client.on('error', () => {}).on('end', () => client.bytesRead === 0 && client.destroy());
      serve(client, address, this.#rules).catch(() => client.destroy());
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    return listener;
  }
}
