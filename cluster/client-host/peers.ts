import { Namespaces } from './namespaces.ts';

/** A bridge that joins the networks of a program's copies, so that they reach each other. It leads nowhere else. */
export class PeerNetwork {
  /** The address of each host on it, by its name. */
  readonly addresses = new Map<string, string>();
  #bridge: Promise<Namespaces> | undefined;

  /** Returns the namespaces of the bridge, which last until every host has left. */
  join(name: string, address: string): Promise<Namespaces> {
    this.addresses.set(name, address);
    return (this.#bridge ??= Namespaces.create(['net'], 'ip link add peers up type bridge', []));
  }

  leave(name: string): void {
    if (!this.addresses.delete(name) || this.addresses.size > 0) return;
    this.#bridge?.then((bridge) => bridge.close()).catch(() => {});
    this.#bridge = undefined;
  }
}
