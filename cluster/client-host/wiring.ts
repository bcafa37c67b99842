import { connect, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { spell } from '../../adapters/address.ts';
import type { Address } from '../../adapters/backend.ts';
import type { Allowed } from './allow.ts';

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

/** Each address that a client may dial, and what takes its connections there. */
export class OpenPorts {
  readonly all: { at: Address; accept(this: void, socket: Socket): void }[];
  readonly #allowedSockets = new Set<Socket>();

  constructor(wiring: Wiring) {
    const allowed = wiring.allowed.map(({ ip, host, port }) => ({
      at: { host: ip, port },
      accept: (socket: Socket) => this.#passOn(socket, { host, port }),
    }));
    const servers = wiring.routes.flatMap(({ server, loopback }) =>
      [server, loopback].map((at) => ({ at, accept: (socket: Socket) => wiring.accept(socket, server) })),
    );
    // Where two have the same address, the last wins, so no `--allow` leads around the link.
    this.all = [...new Map([...allowed, ...servers].map((port) => [spell(port.at), port])).values()];
  }

  close(): void {
    for (const socket of this.#allowedSockets) socket.destroy();
  }

  #passOn(client: Socket, address: Address): void {
    const server = connect({ ...address, noDelay: true, allowHalfOpen: true });
    this.#allowedSockets.add(client);
    pipeline(client, server, client, () => this.#allowedSockets.delete(client));
  }
}
