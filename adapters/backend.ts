import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { z } from 'zod';
import type { Store } from './contract.ts';

/** A kind of real store: a client, and a recipe for its cluster. `Options` are its `--set` keys. */
export interface Backend<Options = unknown> {
  name: string;
  /** An object schema that parses strings, with a default and a description for each key. */
  options: z.ZodObject & z.ZodType<Options>;
  /** The keys of `options` that have no effect in a run that uses the backend in this way. They are refused. */
  idleOptions?(options: Options, use: BackendUse): string[];
  /** The cluster sizes that the recipe can start, the default first. */
  sizes: readonly number[];
  /** The same for one run, where they depend on its options or on whose client it tests. */
  sizesFor?(options: Options, hasAdapter: boolean): readonly number[];
  timing(options: Options, nodes: number): Timing;
  faults?(options: Options, nodes: number): FaultClaims;
  /** Throws if the options make no sense for a cluster of this size. */
  recipe(options: Options, nodes: number): Recipe;
  /** Makes one client, which sends each request at most once. It dials lazily: a dead server fails its operations. */
  connect(connection: Connection, options: Options): Promise<Store>;
  /** Set if Fencepost has no client of this store. `connect` then returns a store without methods. */
  needsAdapter?: boolean;
  /** Absent if `--endpoint` cannot be used. */
  remote?: Remote<Options>;
}

export interface BackendUse {
  /** With `--endpoint`. */
  external: boolean;
  /** Whether our own client may be called, and whether it may be asked for leases. */
  ourClient: boolean;
  ourLeases: boolean;
}

export interface FaultClaims {
  /** Which faults of servers, their network and clocks the store claims to survive. By default, not `data-loss` or `clock-jump`. */
  survives?: readonly string[];
  /** Why a fault cannot be injected, by its name. `server-clocks` says why libfaketime cannot move the servers' clocks. */
  cannotApply?: Readonly<Record<string, string>>;
}

/** How to use a cluster that the user runs. */
export interface Remote<Options = unknown> {
  /** For an address that names none. Without it, every address must. */
  port?: number;
  /** The URL schemes without and with TLS. */
  schemes: readonly [plain: string, secure: string];
  /** What may follow the address in a URL. */
  path?: RegExp;
  /** The further ports that clients derive from an endpoint's, by their distance from it. */
  portOffsets?: readonly number[];
  /**
   * Makes sure that the endpoints are one cluster, of the kind that the options describe, and that this user may write
   * under `prefix`. If not, it throws a sentence that names the cause and no secret.
   */
  inspect(cluster: Connection, options: Options, prefix: string): Promise<RemoteCluster>;
  /** The TTL that the cluster grants when it is asked for the shortest. Absent if it keeps any TTL. */
  shortestTtlMs?(cluster: Connection): Promise<number>;
  /** Returns how many keys there were. Absent if we do not speak the store's protocol. */
  removeKeys?(cluster: Connection, options: Options, keys: RunKeys): Promise<number>;
  /** Passes on what an adapter and a server say, and keeps the adapter in the database that `path` names. */
  relayWithin?(this: void, path: string, client: Duplex, server: Duplex): Promise<void>;
}

/** How to tell a run's keys from the user's. */
export interface RunKeys {
  prefix: string;
  /** The random part of the prefix, if an adapter ran. A library may put anything around a key, as in `lock:KEY`. */
  id?: string;
}

/** What `Remote.inspect` found. */
export interface RemoteCluster {
  /** What the running server calls itself. */
  version: string;
  /** Where else the cluster sends its clients. */
  others?: readonly Address[];
  sentinels?: Connection['sentinels'];
  keyIndex?: Connection['keyIndex'];
  /** What the user should know before the run. */
  warning?: string;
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
  /** How long the store may keep a dead holder's lock, where that is not the TTL that the client asked for. */
  takeoverMs?: number;
  /** How many TTLs to add to `takeoverMs`, once the run's TTL is known. */
  takeoverTtls?: number;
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
  /** For a cluster that asks for them. They must stay out of every error's message. */
  credentials?: { user: string; password: string };
  /** Present if the cluster speaks TLS. Each is PEM text. */
  tls?: { ca?: string; cert?: string; key?: string };
  /** What followed the address in the user's URL, such as `/2` for a Redis database. */
  path?: string;
  /** Present if the endpoints are sentinels of the user's Redis: the primary's name, and their own credentials. */
  sentinels?: { primary: string; credentials?: Connection['credentials'] };
  /** Present if the user's Redis has too many keys to scan: the name of a sorted set in which clients list their own. */
  keyIndex?: string;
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
  /** What the `containers` host starts the servers from. */
  image?: Image;
  /** The ports on each node that clients dial. */
  ports: readonly number[];
  /** Whether the servers tell clients a node's address, as sentinels do, so that a client may dial it. */
  announces: boolean;
  /** Over how many of the first nodes the clients are spread. By default, over all. */
  homeNodes?: number;
  /**
   * Whether the clients on the larger side of a partition have their connections to the other side reset. Set it where a
   * stock client waits for ever for a silent server, and so would never reach the new leader.
   */
  resetsAcrossPartitions?: boolean;
  /** The processes of one node. `directory` is its own: empty at first, and kept over a restart. */
  servers(node: Node, nodes: readonly Node[], directory: string): Server[];
  /** Runs first, on the first node. The text files that it leaves in that node's folder are copied to the others. */
  sharedSetup?: Recipe['setup'];
  /** Runs once on each node, before its servers first start. */
  setup?(this: void, node: Node, nodes: readonly Node[], directory: string): NodeCommand;
  startupMs: number;
  /** One attempt to see that the whole cluster serves; throws what is wrong. It is repeated after every restart. */
  ready(cluster: Connection, machines: NodeAccess): Promise<void>;
  /** For a store with no client of ours: asks every server something that it answers late if it is stalled. */
  probe?(machines: NodeAccess): Promise<unknown>;
  /** The `host` of the node that takes writes now, if one does. */
  leader(cluster: Connection, machines: NodeAccess): Promise<string | undefined>;
  /** Tries a user's way to find the leader, once. Throws if it cannot work, and returns a doubt for the user. */
  checkLeader?(machines: NodeAccess): Promise<string | undefined>;
  /** What the running server calls itself, such as `etcd 3.4.23`. */
  version(cluster: Connection, machines: NodeAccess): Promise<string>;
  /** What a user's adapter needs in order to log in, as options. */
  adapterOptions?(machines: NodeAccess): Promise<Record<string, string>>;
}

/** What a recipe can do on the nodes of its cluster, on any host. */
export interface NodeAccess {
  nodes: readonly Node[];
  /** The node's own folder, as its servers see it. */
  directory(node: Node): string;
  /** Runs a command as a server would run: on the node's network, in its folder, without root, from the same image. */
  run(node: Node, command: NodeCommand, timeoutMs: number): Promise<CommandResult>;
  /** Connects to a port on a node, by a path that no partition touches. */
  dial(address: Address): Promise<Socket>;
}

export interface NodeCommand {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

export interface CommandResult {
  /** Absent if the command succeeded. Otherwise it goes on from the command's name, as in "exited with code 1". */
  failure?: string;
  /** Standard output and standard error together. */
  output: string;
}

export interface Image {
  /** The official image, pinned to a tag that exists for amd64 and arm64. */
  name: string;
  /** The environment variable that names another. */
  variable: string;
  /** What one node needs. */
  memoryMb: number;
  /** The server as the image must start it, if not as it is. The image's own entrypoint is never used. */
  adapt?(server: Server): Server;
}

export interface Missing {
  what: string;
  /** The command that installs it. */
  install: string;
}

/** One process on a node. */
export interface Server extends NodeCommand {
  /** Names its log. */
  name: string;
  /** Contents by path within the node's directory, written before the first start only. */
  files?: Record<string, string>;
  /** How often it is started again, in all, if it exits before the cluster is ready. */
  restartsAtBoot?: number;
}
