import type { Missing, Node, NodeAccess, Recipe, Server } from '../../adapters/backend.ts';

/** A way to get networked nodes on which to start servers. */
export interface Host {
  name: string;
  /** What this machine lacks to run the recipe here. */
  missing(recipe: Recipe, nodes?: number): Promise<Missing[]>;
  /** What else `doctor` should say of a host that lacks nothing. */
  remarks?(recipe: Recipe, mostNodes: number): Promise<string[]>;
  open(recipe: Recipe, nodes: number, observer?: StartupObserver): Promise<Machines>;
}

/** Where a host reports a slow step, such as pulling an image, and how it learns that the user gave up. */
export interface StartupObserver {
  progress?: (text: string) => void;
  note?: (text: string) => void;
  interrupted?: AbortSignal;
}

/** Nodes on a network of their own. All of it vanishes when this process ends, however it ends. */
export interface Machines extends NodeAccess {
  start(node: Node, server: Server, watcher: ServerWatcher): Promise<ServerProcess>;
  /**
   * Runs a script of ours in the node's folder, with full rights to its files, and answers what it printed. It works
   * whatever the server's image holds, and may use only `cat`, `chmod`, `cp`, `mkdir` and `rm`.
   */
  shell(node: Node, script: string, ...args: string[]): Promise<string>;
  /** Runs `nft` in the node's network namespace, and answers what it printed. */
  nft(node: Node, args: string[]): Promise<string>;
  close(): Promise<void>;
}

export interface ServerWatcher {
  output(text: string): void;
  /** The server ended by itself, not by `kill`. */
  died(how: string): void;
}

/**
 * A server with every process that it has started. Each method resolves once its effect is confirmed. `pause` and `kill`
 * answer `false` if nothing was running.
 */
export interface ServerProcess {
  pause(): Promise<boolean>;
  resume(): Promise<void>;
  kill(): Promise<boolean>;
  /** `env` is added to the server's environment, until the next restart. */
  restart(env?: Record<string, string>): Promise<void>;
}
