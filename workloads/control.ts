import type { Event } from '../checker/history/history.ts';
import type { Mark } from '../nemesis/nemesis.ts';
import type { PlannedFault } from '../nemesis/schedule.ts';
import type { Client } from './client.ts';

/** How one list of faults is played. */
export interface Playing {
  /** The clients that it may strike. In a fault's `on`, `c0` means the first client of each group. */
  groups: readonly (readonly Client[])[];
  /** The longest lease that the store is known to keep. */
  leaseMs: number;
  /** Heals the faults in force at once, and skips the rest. */
  stop: AbortSignal;
  /** Is told of each mark, right after it is recorded. */
  marked(this: void, mark: Mark): void;
  /** Aborts once a rival of the struck client has led. */
  takenOver?: AbortSignal;
  /** Resolves once no rival is still starting. The wait for a takeover counts from then. */
  rivalsStarted?(this: void): Promise<void>;
  /** Present for a plain scenario, which lasts until this time, and in which a fault that is left out is an error. */
  durationMs?: number;
}

/** What a workload needs in order to decide, as the run goes, which faults strike which clients. */
export interface RunControl {
  /** The plan's. */
  faults: readonly PlannedFault[];
  durationMs: number;
  /** What the code of each kind of client is known by. A group's clients take the kinds in turn. */
  kinds: readonly string[];
  /** Present if the clients are copies of programs. With `oneLock`, they contend with each other whatever their keys. */
  programs?: { oneLock: boolean };
  strikesServers(this: void, fault: PlannedFault): boolean;
  /** Returns when all are healed and the cluster is whole again. If that fails, the context's `healed` aborts. */
  play(faults: readonly PlannedFault[], playing: Playing): Promise<void>;
  /** Keeps the run from passing, because something that the user asked for did not happen. */
  missed(reason: string): void;
  /** Settles how many groups of clients the run may have. `asked` is the user's number. */
  limitGroups(asked: number | undefined): number;
  /** Whether the runner is short of time, so that every client's messages are late. */
  isBusy(this: void): boolean;
  /** Whether this machine has the memory for one more group. */
  hasRoom(): boolean;
  /** Starts as many more clients as the run began with. Throws if they do not start. */
  startGroup(): Promise<Client[]>;
  /** Records the stalls that are not over yet, of the runner, the store and these clients. */
  recordOpenStalls(clients: readonly string[]): void;
  /** Calls the listener with each event of the history. */
  onEvent(listener: (event: Event) => void): void;
  /** A number from 0 to 1, from the run's seed. */
  random(this: void): number;
  progress(this: void, text: string): void;
  note(this: void, text: string): void;
}
