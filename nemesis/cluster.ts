import type { Message, Rule } from './rule.ts';

/** Undoes a fault, and returns whether the fault was seen to take effect. */
export type Heal = () => Promise<boolean>;

/** Heals several faults together. They have landed if any of them has. */
export const healAll =
  (heals: readonly Heal[]): Heal =>
  async () =>
    (await Promise.all(heals.map((heal) => heal()))).includes(true);

/** One direction between two nodes. */
export type NodeRoute = readonly [from: string, to: string];

/** The servers that Fencepost started. Partitions may overlap, but only one fault at a time stops a given node. */
export interface Servers {
  nodes: readonly string[];
  /** The node that takes writes now, if one does. */
  leader(): Promise<string | undefined>;
  /** Drops every packet on these routes. A client reaches no node that its own node cannot. */
  block(routes: readonly NodeRoute[]): Promise<Heal>;
  pause(node: string): Promise<Heal>;
  /** SIGKILL. Healing restarts the node on its data. */
  kill(node: string): Promise<Heal>;
  /** Kills a node and restarts it at once, as it was before its first start. Healing waits until it serves. */
  restartEmpty(node: string): Promise<Heal>;
  /** Copies a node's data. The function that it returns is like `restartEmpty`, but restarts the node on the copy. */
  copyData(node: string): Promise<() => Promise<Heal>>;
  /** Present if the servers' wall clocks can be moved. */
  readonly clocks?: { jump(node: string, byMs: number): Promise<Heal> };
  /** Waits for the cluster to be whole again, but no longer than its failover time. Throws if a server has died. */
  settle(signal: AbortSignal): Promise<void>;
}

/** A message with data in it. `words` are its first ones, where it is text that may be shown. */
export type Data = Message & { bytes: number; words?: string };

/** Sees the data that passes through a link. */
export interface LinkWatcher {
  /** A request has reached the link. No rule sees it until what this returns has resolved. */
  sent(request: Data): Promise<void> | undefined;
  /** The server's data is handed to the client. */
  received(data: Data): void;
}

/** The network between one client and the servers. Its faults may overlap. */
export interface Link {
  /** How many requests, or chunks of bytes, the client has sent through it. */
  sent(): number;
  watcher?: LinkWatcher;
  /** Puts a rule in force. Healing lets go what it holds. It has landed if it held, lost or reset something. */
  apply(rule: Rule): Heal;
  /** Present where the kernel can drop the packets to some servers, so that keepalives fail too. */
  dropPackets?(this: void, isCutOff: (host: string) => boolean): Heal;
}

/**
 * The process that runs on a client: a protocol's, or an elector's. Healing a crash or a shutdown starts a new one.
 * Only one fault at a time stops it, and only one at a time changes its clock.
 */
export interface ActorHandle {
  crash(): Heal;
  /** Lets it give up what it holds first. */
  shutDown?(): Heal;
  /** Makes its clock gain this share of true time. */
  drift?(slope: number): Heal;
  /** Moves its wall clock, and leaves its timers alone. It has landed if the process could see the wrong time. */
  jumpClock?(byMs: number): Heal;
}

export interface ClientHandle {
  name: string;
  link: Link;
  pause(): Heal;
  actor?: ActorHandle;
}

/** All that a fault can reach. */
export interface Cluster {
  clients: readonly ClientHandle[];
  /** Absent where the servers are not ours to disturb. */
  servers?: Servers;
}
