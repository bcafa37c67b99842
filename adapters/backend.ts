import type { z } from 'zod';
import type { Store } from './contract.ts';

/** A kind of real store: a client, and a recipe for its cluster. `Options` are its `--set` keys. */
export interface Backend<Options = unknown> {
  name: string;
  /** An object schema that parses strings, with a default and a description for each key. */
  options: z.ZodObject & z.ZodType<Options>;
  /** The cluster sizes that the recipe can start, the default first. */
  sizes: readonly number[];
  /** The same, where a user's adapter should have another default. */
  sizesForAdapters?: readonly number[];
  timing(options: Options, nodes: number): Timing;
  /** Throws if the options make no sense for a cluster of this size. */
  recipe(options: Options, nodes: number): Recipe;
  /** Makes one client, which sends each request at most once. It dials lazily: a dead server fails its operations. */
  connect(connection: Connection, options: Options): Promise<Store>;
}

/** How patient a run must be with a store. */
export interface Timing {
  /** How long a client waits for one reply. */
  timeoutMs: number;
  /** The shortest lease that the store keeps well. */
  ttlMs: number;
  /** How long a fault must usually last for the cluster to move its leader. */
  electionMs: number;
  /** How long the cluster may take, at worst, to serve again once every fault is healed. */
  failoverMs: number;
}

export interface Address {
  host: string;
  port: number;
}

/** How one client reaches the cluster. */
export interface Connection {
  /** The first of `Recipe.ports` on every node, as the cluster knows it. The client's own node comes first. */
  endpoints: readonly Address[];
  /** Where this client must dial to reach an address that the cluster knows. Every connection goes through it. */
  route(address: Address): Address;
  timeoutMs: number;
}

export interface Node {
  /** `n1`, `n2`, … */
  name: string;
  /** The IP address at which the other nodes reach it. */
  host: string;
}

/** How to start a cluster, on any host. */
export interface Recipe {
  /** What the `namespaces` host lacks on this machine. */
  missing(): Promise<Missing[]>;
  /** The ports on each node that clients dial. */
  ports(nodes: number): readonly number[];
  /** The processes of one node. `directory` is its own: empty at first, and kept over a restart. */
  servers(node: Node, nodes: readonly Node[], directory: string): Server[];
  startupMs: number;
  /** One attempt to see that the whole cluster serves; throws what is amiss. It is repeated after every restart. */
  ready(cluster: Connection): Promise<void>;
  /** The `host` of the node that takes writes now, if one does. */
  leader(cluster: Connection): Promise<string | undefined>;
  /** The running server's own word for what it is, such as `etcd 3.4.23`. */
  version(cluster: Connection): Promise<string>;
}

export interface Missing {
  what: string;
  /** The command that installs it. */
  install: string;
}

/** One process on a node. */
export interface Server {
  /** Names its log. */
  name: string;
  command: string;
  args: string[];
  env?: Record<string, string>;
  /** Contents by path within the node's directory, written before the first start only. */
  files?: Record<string, string>;
}
