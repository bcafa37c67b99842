import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { ProcessTree, type TreeOptions } from '../../adapters/processes/tree.ts';
import type { Heal } from '../../nemesis/cluster.ts';
import { Namespaces } from './namespaces.ts';
import { naming } from './naming.ts';
import { ClientNetwork, type Wiring } from './network.ts';

export type Spawn = (argv: readonly string[], options?: TreeOptions) => ProcessTree;

/** What a client's host needs to know of a cluster that we started. */
export interface OwnCluster extends Wiring {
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
  readonly #cluster: OwnCluster | undefined;
  #opened: Promise<Spawn> | undefined;
  #namespaces: Namespaces | undefined;
  #network: ClientNetwork | undefined;

  constructor(client: number, note: (text: string) => void, cluster?: OwnCluster) {
    const said = noted.get(note) ?? new Set();
    noted.set(note, said);
    this.#client = client;
    this.#note = (text) => {
      if (!said.has(text)) note(text);
      said.add(text);
    };
    this.#cluster = cluster;
  }

  /** Makes the host on the first call. Throws if the client could not be kept off the user's network. */
  open(): Promise<Spawn> {
    return (this.#opened ??= this.#open());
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

  async #open(): Promise<Spawn> {
    try {
      this.#namespaces = await this.#create();
    } catch (error) {
      this.#shareMachine((error as Error).message.split('\n')[0]);
      return (argv, options) => new ProcessTree(argv, options);
    }
    await this.#network?.listen();
    return (argv, options) =>
      new ProcessTree(this.#namespaces!.unprivileged(argv, resolve(options?.cwd ?? '.')), options);
  }

  async #create(): Promise<Namespaces> {
    const name = `fencepost-c${this.#client}`;
    if (this.#cluster) return (this.#network = await ClientNetwork.create(name, this.#cluster)).namespaces;
    const hosts = `${await readFile('/etc/hosts', 'utf8')}\n${clientAddress('127.77', this.#client)} ${name}`;
    return Namespaces.create(['mount', 'uts'], naming('\\1'), name, hosts);
  }

  #shareMachine(cause: string): void {
    const what = this.#cluster ? 'network and host name' : 'host name';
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
