import type { Socket } from 'node:net';
import type { Address, Missing, Node, NodeAccess, Recipe, Server } from '../../adapters/backend.ts';
import type { Heal } from '../../nemesis/cluster.ts';

/** A way to get networked nodes on which to start servers. */
export interface Host {
  name: string;
  /** What this machine lacks to run the recipe here. */
  missing(recipe: Recipe, nodes?: number): Promise<Missing[]>;
  /** What else `doctor` should say of a host that lacks nothing. */
  remarks?(recipe: Recipe, mostNodes: number): Promise<string[]>;
  open(recipe: Recipe, nodes: number, context?: StartupContext): Promise<Machines>;
}

/** Where a host reports a slow step, such as pulling an image, and how it learns that the user gave up. */
export interface StartupContext {
  progress?: (text: string) => void;
  note?: (text: string) => void;
  interrupted?: AbortSignal;
}

/** Nodes on a network of their own. All of it vanishes when this process ends, however it ends. */
export interface Machines extends NodeAccess {
  start(node: Node, server: Server, watcher: ServerWatcher): Promise<ServerProcess>;
  /**
   * Runs a script of ours in the node's folder, with full rights to its files, and returns what it printed. It works
   * whatever the server's image holds, and may use only `cat`, `chmod`, `cp`, `mkdir` and `rm`.
   */
  shell(node: Node, script: string, ...args: string[]): Promise<string>;
  /** Runs `nft` in the node's network namespace, and returns what it printed. */
  nft(node: Node, script: string): Promise<string>;
  /** `from` is the address of the client for whom it dials. The servers see that address, where the host can arrange it. */
  dial(address: Address, from?: string): Promise<Socket>;
  /** Drops the packets between these nodes and the connections that were dialled from that address. */
  dropPackets?(from: string, hosts: readonly string[]): Promise<Heal>;
  /** Whether this machine's own network leads to the nodes at their addresses, and so not off the machine. */
  routedHere: boolean;
  close(): Promise<void>;
}

export interface ServerWatcher {
  output(text: string): void;
  /** The server ended by itself, not by `kill`. */
  died(how: string): void;
}

/**
 * A server with every process that it has started. Each method resolves once its effect is confirmed. `kill` returns
 * `false` if nothing was running.
 */
export interface ServerProcess {
  pause(): Promise<unknown>;
  /** Returns whether the pause has landed. */
  resume(): Promise<boolean>;
  kill(): Promise<boolean>;
  /** `env` is added to the server's environment, until the next restart. */
  restart(env?: Record<string, string>): Promise<void>;
}
