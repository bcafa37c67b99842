import type { AdapterContext } from '../adapters/contract.ts';

/** One client of a user's adapter, in this process or another. Nothing that it answers has been checked. */
export interface AdapterInstance {
  store: Promise<unknown>;
  /** Stops its process until the function that it returns is called, which answers whether it was stopped. */
  pause?(this: void): () => Promise<boolean>;
  /** Makes its wall clock differ from the true one by `offsetMs`. */
  setClockOffset?(offsetMs: number): void;
  /** Whether it has read its wall clock since the offset was set. Absent where the offset is sure to apply. */
  readClock?(): boolean;
  /** A remark that may explain why it is silent. */
  clue?(): string | undefined;
  /** Reports a stall that is not over yet, as far as it has lasted. */
  reportStall?(): void;
  /** Ends its process at once, if it has one. `dispose` must still follow. */
  kill?(): void;
  /** Ends whatever of it can be ended. */
  dispose(): Promise<void>;
}

/** What an instance reports besides its answers. */
export interface InstanceEvents {
  log(this: void, text: string): void;
  /** The adapter broke its side of the contract. `what` goes on from "the adapter", as in "exited with code 1". */
  malfunction(this: void, what: string): void;
  /** Its process stalled at some time in the last `ms`. Stalls are measured only if this is present. */
  stalled?(this: void, ms: number): void;
}

export interface Limits {
  startupMs: number;
  /** A call that is open for this long hangs: no fault and no recovery from one lasts as long. */
  hangMs: number;
}

/** Starts one instance. */
export type Launcher = (context: AdapterContext, events: InstanceEvents, limits: Limits) => AdapterInstance;
