import type { AdapterContext } from '../contract.ts';

/** One client of a user's adapter, in this process or another. Nothing that it answers has been checked. */
export interface Instance {
  store: Promise<unknown>;
  /** Stops its process until the function that it returns is called, which answers whether it was stopped. */
  pause?(this: void): () => Promise<boolean>;
  /** A remark that may explain why it is silent. */
  clue?(): string | undefined;
  /** Ends whatever of it can be ended. */
  dispose(): Promise<void>;
}

/** Where an instance's words go. */
export interface Overseer {
  log(this: void, text: string): void;
  /** The adapter broke its side of the contract. `what` goes on from "the adapter", as in "exited with code 1". */
  malfunction(this: void, what: string): void;
}

export interface Limits {
  startupMs: number;
  /** A call that is open for this long hangs: no fault and no recovery from one lasts as long. */
  hangMs: number;
}

export type Launcher = (context: AdapterContext, overseer: Overseer, limits: Limits) => Instance;
