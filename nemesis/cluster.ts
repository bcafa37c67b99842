/** Undoes a fault, and answers whether the fault was seen to take effect. */
export type Heal = () => Promise<boolean>;

/** One direction between two nodes. */
export type Route = readonly [from: string, to: string];

export interface Servers {
  nodes: readonly string[];
  /** The node that takes writes now, if one does. */
  leader(): Promise<string | undefined>;
  /** Drops every packet on these routes. A client reaches no node that its own node cannot. */
  block(routes: readonly Route[]): Promise<Heal>;
  pause(node: string): Promise<Heal>;
  /** SIGKILL. Healing restarts the node on its data. */
  kill(node: string): Promise<Heal>;
  /** Waits for the cluster to be whole again, but no longer than its failover time. Throws if a server has died. */
  settle(signal: AbortSignal): Promise<void>;
}

/** A client's way to the servers. */
export interface Link {
  /** Holds everything back, both ways, and delivers it late on healing. */
  cut(): Heal;
  /** Now and then lets a request reach the server, withholds its reply and closes the connection. */
  loseReplies(): Heal;
}

/** The process of a protocol that runs on a client. Healing a crash or a shutdown starts a new one. */
export interface ActorHandle {
  crash(): Heal;
  /** Lets it give up what it holds first. */
  shutDown(): Heal;
  /** Makes its clock gain this share of true time. */
  drift(slope: number): Heal;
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
