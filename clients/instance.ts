import type { AdapterContext, Store } from '../adapters/contract.ts';
import type { Heal } from '../nemesis/cluster.ts';
import type { Limits } from './spec.ts';

/** One life of a client's code, from its start to its crash or the end of the run, in this process or another. */
export interface Instance<Methods = Store> {
  store: Promise<Methods>;
  /** Stops what it does between calls too. Absent where only its calls can be held back. */
  pause?(this: void): Heal;
  /** Makes its wall clock differ from the true one by `offsetMs`. */
  setClockOffset?(this: void, offsetMs: number): void;
  /** Whether it has read its wall clock since the offset was set. Absent where the offset is sure to apply. */
  readClock?(this: void): boolean;
  /** A remark that may explain why it is silent. */
  clue?(this: void): string | undefined;
  /** The end of a program's output. */
  lastLines?(this: void): string[];
  /** Whether a program's copy has yet to send its first message. */
  isStarting?(this: void): boolean;
  /** Stops a program's copy that would run on after its last call. */
  leave?(this: void): Promise<void>;
  /** Reports a stall that is not over yet, as far as it has lasted. */
  reportStall?(this: void): void;
  /** Ends it at once, as a crash would, and returns whether all of it was seen gone. */
  kill(this: void): Promise<boolean>;
  /** Lets it end by itself first. It never rejects. */
  close(this: void): Promise<unknown>;
}

/** What an instance reports besides its answers. */
export interface InstanceEvents {
  log(this: void, text: string): void;
  /** The adapter broke its side of the contract. `what` goes on from "the adapter", as in "exited with code 1". */
  malfunction(this: void, what: string): void;
  /** Its process stalled at some time in the last `ms`. Stalls are measured only if this is present. */
  stalled?(this: void, ms: number): void;
}

/** What a user's code is started with. */
export interface Launch {
  context: AdapterContext;
  events: InstanceEvents;
  limits: Limits;
  /** The TTL that campaigns will ask for. */
  ttlMs?: number;
  /** Whether a fault of the run will move its wall clock. */
  movableClock: boolean;
  /** The client's own seeded numbers from 0 to 1. */
  random(this: void): number;
  /** How many messages the client's link has carried to the store so far. Absent where it finds its own store. */
  sent?(this: void): number;
}

/** Starts a user's code. Nothing that the instance returns has been checked. */
export type Launcher = (launch: Launch) => Instance<unknown>;

/** A signal that aborts after `signal` does, when `deliver` takes that step. */
export function relayedSignal(signal: AbortSignal, deliver: (step: () => void) => void): AbortSignal {
  const relayed = new AbortController();
  if (signal.aborted) relayed.abort();
  signal.addEventListener('abort', () => deliver(() => relayed.abort()));
  return relayed.signal;
}

/** For code that waits only through its context, which freezes with its client and has the client's wall clock. */
export const drivenByContext = { pause: () => async () => true, setClockOffset() {} } satisfies Partial<Instance>;
