import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Heal, healAll } from '../../nemesis/cluster.ts';

/**
 * The link holds messages from the start of a cut. By this time all that it sent before has been acknowledged, so its
 * own sockets have nothing to send again, which they would do ever more rarely, and so long after the cut.
 */
const acknowledgedMs = 250;

/** Starts to drop the packets that pass between the link and one of its ends, for the connections to these servers. */
export type DropAtEnd = (hosts: readonly string[]) => Promise<Heal>;

/** The part of a cut that the kernel does. Without it, the link's own sockets would reply to both ends' keepalives. */
export class PacketDrops {
  readonly #ends: readonly DropAtEnd[];
  readonly #sockets = new Set<Socket>();
  #cuts = 0;

  constructor(...ends: DropAtEnd[]) {
    this.#ends = ends;
  }

  /** Takes one of the link's sockets. */
  add(socket: Socket): Socket {
    this.#sockets.add(socket);
    return socket.on('close', () => this.#sockets.delete(socket));
  }

  /** It has landed if a packet was dropped. */
  begin(hosts: readonly string[]): Heal {
    if (hosts.length === 0) return async () => false;
    const healing = new AbortController();
    const dropping = sleep(acknowledgedMs, undefined, { signal: healing.signal, ref: false }).then(
      () => this.#drop(hosts),
      () => async () => false,
    );
    // Healing reports a failure.
    dropping.catch(() => {});
    return async () => {
      healing.abort();
      return (await dropping)();
    };
  }

  async #drop(hosts: readonly string[]): Promise<Heal> {
    this.#countCuts(1);
    const heal = healAll(await Promise.all(this.#ends.map((drop) => drop(hosts))));
    return () => heal().finally(() => this.#countCuts(-1));
  }

  /** An end that gave up during a cut sends nothing more. Keepalives after the cut find that out, for the other end. */
  #countCuts(change: number): void {
    this.#cuts += change;
    for (const socket of this.#sockets) socket.setKeepAlive(this.#cuts === 0, 1000);
  }
}
