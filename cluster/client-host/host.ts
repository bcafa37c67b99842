import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { ProcessTree, type TreeOptions } from '../../adapters/processes/tree.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import { Namespaces } from './namespaces.ts';
import { hostNameOf, naming } from './naming.ts';
import { ClientNetwork } from './network.ts';
import type { PeerNetwork } from './peers.ts';
import type { Wiring } from './wiring.ts';

export type Spawn = (argv: readonly string[], options?: TreeOptions) => ProcessTree;

/** What a client's host needs to know of the cluster that its link leads to. */
export interface LinkedCluster extends Wiring {
  /** The user runs it, so an adapter stays in this machine's network. */
  isExternal?: boolean;
  /** Whether its servers tell clients addresses that, in this machine's network, lead off the machine. */
  leadsOffMachine: boolean;
}

/** Says each thing once, since all the clients of a cluster have the same to say. */
const noted = new WeakMap<object, Set<string>>();

/**
 * Where one client's processes run. It has a host name of its own, and on a cluster that we started, a network too. On a
 * machine that cannot arrange that, they run as any process does, if that is safe.
 */
export class ClientHost {
  readonly #client: number;
  readonly #note: (text: string) => void;
  readonly #cluster: LinkedCluster | undefined;
  #opened: Promise<Spawn> | undefined;
  #namespaces: Namespaces | undefined;
  #network: ClientNetwork | undefined;

  constructor(client: number, note: (text: string) => void, cluster?: LinkedCluster) {
    const said = noted.get(note) ?? new Set();
    noted.set(note, said);
    this.#client = client;
    this.#note = (text) => {
      if (!said.has(text)) note(text);
      said.add(text);
    };
    this.#cluster = cluster;
  }

  /** What its network leads to. Absent where the client finds its own store. */
  get wiring(): Wiring | undefined {
    return this.#cluster;
  }

  /**
   * Makes the host on the first call. Throws if the client could not be kept off the user's network. A program's copy has
   * `peers`, and cannot do without a host of its own.
   */
  open(peers?: PeerNetwork): Promise<Spawn> {
    return (this.#opened ??= this.#open(peers));
  }

  /** Drops the packets between the client and these servers, if it has a network of its own. */
  async dropPackets(hosts: readonly string[]): Promise<Heal> {
    return this.#network?.dropPackets(hosts) ?? (async () => false);
  }

  /** Says what its processes have tried to reach outside their network, if anything, and how to let them. */
  async advice(): Promise<string | undefined> {
    const flags = (await this.#network?.refused())?.map((address) => `--allow ${address}`).join(' ');
    return flags ? `a client reaches only the cluster; to let it reach what else it tried, add ${flags}` : undefined;
  }

  async close(): Promise<void> {
    await this.#opened?.catch(() => {});
    const advice = await this.advice();
    if (advice) this.#note(advice);
    this.#network?.close();
    this.#namespaces?.close();
    this.#network = undefined;
  }

  async #open(peers?: PeerNetwork): Promise<Spawn> {
    try {
      this.#namespaces = await this.#create(peers);
    } catch (error) {
      const [cause] = (error as Error).message.split('\n');
      if (peers) throw new Error(`a copy cannot be a host of its own here (${cause}), so its file needs an image`);
      this.#shareMachine(cause);
      return (argv, options) => new ProcessTree(argv, options);
    }
    await this.#network?.listen();
    return (argv, options) =>
      new ProcessTree(this.#namespaces!.unprivileged(argv, resolve(options?.cwd ?? '.')), options);
  }

  async #create(peers?: PeerNetwork): Promise<Namespaces> {
    const name = hostNameOf(this.#client);
    if (this.#cluster && (peers || !this.#cluster.isExternal)) {
      return (this.#network = await ClientNetwork.create(name, this.#cluster, peers)).namespaces;
    }
    const names = `${await readFile('/etc/hosts', 'utf8')}\n${clientAddress('127.77', this.#client)} ${name}`;
    return Namespaces.create(['mount', 'uts'], naming('\\1'), [name, names]);
  }

  #shareMachine(cause: string): void {
    const what = this.#cluster && !this.#cluster.isExternal ? 'network and host name' : 'host name';
    const lack = `a client cannot have its own ${what} here (${cause})`;
    if (!this.#cluster?.leadsOffMachine) return this.#note(`${lack}, so all share this machine's`);
    throw new Error(
      `${lack}, and these servers tell clients addresses that would lead onto this machine's network; ` +
        'run Fencepost on Linux with user namespaces, or test servers that announce none, such as Redis with --nodes 1',
    );
  }
}

/** Clients have the upper half of this /16 subnet, and the nodes of the namespaces host the lower. */
export const subnet = '10.77';

/** One of 32,000 addresses in the upper half of a /16 subnet. */
export const clientAddress = (prefix: string, number: number): string =>
  `${prefix}.${128 + (Math.floor(number / 250) % 128)}.${1 + (number % 250)}`;

let hosts = 0;

/** An address that no other client of this process has. */
export const newClientAddress = (): string => clientAddress(subnet, hosts++);
