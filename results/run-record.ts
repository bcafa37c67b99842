import type { Outcome } from '../checker/history.ts';
import type { Judgement } from '../checker/judgement.ts';

/** The version of the run folder's layout and of `run.json`. */
export const runFormat = 1;

/** What is known of a run before its first operation. `run.json` holds this much from the start. */
export interface RunSetup {
  format: typeof runFormat;
  /** ISO 8601. */
  startedAt: string;
  backend: string;
  /** The server's own word for what it is, such as `etcd 3.4.23`. */
  server: string;
  host: string;
  workload: string;
  /** The judge of `history.jsonl`. */
  model: string;
  seed: number;
  nodes: number;
  clients: number;
  durationSeconds: number;
  /** The `--set` options that were given and apply to this run. */
  settings: Record<string, string>;
  /** The faults that were scheduled, and those among them that the user named. */
  nemesis: { used: string[]; requested: string[] };
  /** Whose lease logic ran, in a workload that takes leases: the adapter's own, or Fencepost's on the adapter's CAS. */
  leases?: 'adapter' | 'built-on-cas';
  /** The arguments of `fencepost` that repeat the run. */
  command: string[];
}

/** A finished run: `run.json` in full. */
export interface RunRecord extends RunSetup, Judgement {
  operations: Record<Outcome, number>;
  /** How many faults landed, in all and by name. */
  faults: number;
  landed: Record<string, number>;
  /** How long the clients worked, the final round included. */
  elapsedSeconds: number;
  interrupted: boolean;
}

/** A finished run and the folder that holds it. */
export interface SavedRun {
  record: RunRecord;
  dir: string;
}

/** A workload of the suite that did not run, because the adapter lacks its methods. */
export interface UnsupportedWorkload {
  workload: string;
  guarantees: readonly string[];
}
