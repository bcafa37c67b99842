import type { Socket } from 'node:net';
import type { Address, Missing, Node, Recipe, Server } from '../../adapters/backend.ts';

/** A way to get networked nodes on which to start servers. */
export interface Host {
  name: string;
  /** What this machine lacks to run the recipe here. */
  missing(recipe: Recipe, nodes?: number): Promise<Missing[]>;
  /** What else `doctor` should say of a host that lacks nothing. */
  remarks?(recipe: Recipe, mostNodes: number): Promise<string[]>;
  open(recipe: Recipe, nodes: number, audience?: Audience): Promise<Machines>;
}

/** Whoever waits while a host does something slow, such as pulling an image. */
export interface Audience {
  progress?: (text: string) => void;
  note?: (text: string) => void;
  interrupted?: AbortSignal;
}

/** Nodes on a network of their own. All of it vanishes when this process ends, however it ends. */
export interface Machines {
  nodes: readonly Node[];
  /** The node's own folder, as its servers see it. */
  directory(node: Node): string;
  start(node: Node, server: Server, watcher: ServerWatcher): Promise<ServerProcess>;
  /** Runs `nft` in the node's network namespace, and answers what it printed. */
  nft(node: Node, args: string[]): Promise<string>;
  /** Connects to a port on a node, by a way that no partition touches. */
  dial(address: Address): Promise<Socket>;
  close(): Promise<void>;
}

export interface ServerWatcher {
  output(text: string): void;
  /** The server ended by itself, not by `kill`. */
  died(how: string): void;
}

/** Each method resolves once its effect is confirmed. `pause` and `kill` answer `false` if nothing was running. */
export interface ServerProcess {
  pause(): Promise<boolean>;
  resume(): Promise<void>;
  kill(): Promise<boolean>;
  restart(): Promise<void>;
}
