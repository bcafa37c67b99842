import type { Elector, Store } from '../adapters/contract.ts';
import type { Outcome, Value } from '../checker/history/history.ts';
import type { ActorHandle, LinkWatcher } from '../nemesis/cluster.ts';
import type { Place } from '../nemesis/trigger.ts';

export interface Request {
  f: string;
  key: string;
  value: Value;
}

export interface Completion {
  type: Outcome;
  /** The request's, unless given. */
  value?: Value;
  error?: string;
}

/** Sees a client's messages, and the lines that it prints. */
export interface ClientWatcher extends LinkWatcher {
  printed(line: string): void;
}

/** One client of the store, recorded and subject to faults. It makes one call to the store at a time. */
export interface Client {
  /** From 0. */
  id: number;
  /** Such as `c0`. */
  name: string;
  /** Its keys live under the run's own prefix. Use it inside `call`; outside, only to see which methods it has. */
  store: Store;
  /**
   * Records the call, performs it and records what came of it: `NotApplied` as `fail`, and any other error, or no
   * answer in time, as `info`. It never rejects. A paused client waits before the call and before the return.
   */
  call(request: Request, perform: () => Promise<Completion>): Promise<Completion>;
  /** Records something that the client was told, such as a watch's event, as an operation that is `ok` at once. */
  observe(request: Request): void;
  /** Likewise for something that the client does, which no pause can hold back any more. */
  log(request: Request): void;
  /** Replaces its watcher. */
  watch(watcher: ClientWatcher | undefined): void;
  /** If a fault was waiting for this place, returns the moment at which that fault is in force. */
  reach(place: Place): Promise<void> | undefined;
  /** During a pause, returns its end. */
  paused(): Promise<void> | undefined;
  /** Whether it is a program's copy that has yet to send its first message. */
  isStarting(): boolean;
  /** Stops a program's copy that runs on after it has lost the lead. */
  leave(): Promise<void>;
  /** Lets the nemesis reach the process that runs on this client. */
  host(actor: ActorHandle): void;
  /**
   * Returns a new process of this client's elector. The first is ready when the run begins. Call it again after a
   * `kill`, which may take seconds: a start that fails under a fault is repeated. It never
   * rejects, and returns nothing if `signal` aborts first or the adapter has malfunctioned.
   */
  startElector(signal: AbortSignal): Promise<ElectorProcess | undefined>;
}

/** One life of a client's elector, from its start to its crash. A pause of the client freezes all of it. */
export interface ElectorProcess {
  /** Use it inside `call`. Its keys get the run's prefix; keep them to lower-case letters, digits and `-`. */
  elector: Elector;
  /**
   * As `Client.call`, but with no time limit, and any number may be open at once. Once `ended` has aborted, it records
   * and performs nothing, and returns `fail`.
   */
  call(request: Request, perform: () => Promise<Completion>): Promise<Completion>;
  /** Aborts at `kill` or `abandon`, or when the adapter malfunctions. The open calls then end as `info`. */
  ended: AbortSignal;
  /** Kills the process at once, even during a pause, and returns whether all of it was seen gone. */
  kill(): Promise<boolean>;
  /** Stops waiting for its calls, and leaves the process to be closed with the run, whose end does the same. */
  abandon(): void;
}

/** Whatever can make a recorded call to the store. */
export type Caller = Pick<Client, 'store' | 'call'>;
