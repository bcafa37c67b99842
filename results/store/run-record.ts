import type { Outcome } from '../../checker/history/history.ts';
import type { Judgement, Violation } from '../../checker/judgement.ts';

/** The version of the run folder's layout and of `run.json`. */
export const runFormat = 2;

/** A kind of violation that a team knows and accepts. Without `anomaly`, it is every violation of the guarantee. */
export interface Expectation {
  workload: string;
  fault: string[];
  guarantee: string;
  anomaly?: string[];
  /** A longer or unbounded overlap is new. */
  maxOverlapMs?: number;
  reason: string;
}

/** What is known of a run before its first operation. `run.json` holds this much from the start. */
export interface RunSetup {
  format: typeof runFormat;
  /** ISO 8601. */
  startedAt: string;
  backend: string;
  /** The server's own word for what it is, such as `etcd 3.4.23`. */
  server: string;
  host: string;
  /** What the run's keys started with, on a cluster that the user runs. */
  prefix?: string;
  workload: string;
  /** The lock library that `--library` chose, with its version, such as `redisson@3.52.0`. */
  library?: string;
  /** The user's adapter, by its path, its command or the name of its function. */
  adapter?: string;
  /** The faulty variant that `--bug` chose. */
  bug?: string;
  /** The judge of `history.jsonl`. */
  model: string;
  seed: number;
  nodes: number;
  clients: number;
  durationSeconds: number;
  /** The `--set` options that were given and apply to this run. */
  settings: Record<string, string>;
  nemesis: {
    /** The faults that were scheduled. `a+b` stands for two that overlap. */
    used: string[];
    /** Those of them that the user named. */
    requested: string[];
    /** The single faults among them that act on servers or on the network between servers, and not on clients. */
    onServers?: string[];
  };
  /** `--require`, for a run that stands alone. A suite keeps it in `suite.json`. */
  required?: string[];
  /** The entries of `--expect` for its workload, so that they still apply if the run is killed before it is judged. */
  expectations?: Expectation[];
  /** Whose lease logic ran, in a workload that takes leases: the adapter's own, or Fencepost's on the adapter's CAS. */
  leases?: 'adapter' | 'built-on-cas';
  /** From 2, for a run that was made again because a fault did not land. The folder holds the earlier attempts. */
  attempt?: number;
  /** What the workload says of how it ran, such as under which rules. */
  remarks?: string[];
  /** The failed run that this one was shrunk from. The folder holds that run too, in `original`. */
  shrunkFrom?: { faults: number; clients: number; operations: number; broken: string[] };
  /** The arguments of `fencepost` that repeat the run. */
  command: string[];
  /** The words that start Fencepost where the run was made, such as `npx fencepost`. By default `fencepost`. */
  launcher?: string[];
  /** The resolved request, as JSON. Only the runner reads it. */
  spec?: unknown;
}

export interface RunViolation extends Violation {
  /** The reason for which `--expect` accepts it. A violation without one is new. */
  accepted?: string;
  /** The faults that can have caused it: those that landed and had begun before it. */
  faultsBefore: string[];
  /** For a new one, the faults under which `--expect` would have accepted it, had it come at another time of its run. */
  acceptedOnlyUnder?: string[];
  /** For a new one, the `max-overlap` of the entry that would otherwise have accepted it. */
  acceptedOnlyUpToMs?: number;
  /** The path of a scenario that repeats its episode alone. */
  scenario?: string;
  /** The arguments of `fencepost` that run that scenario. */
  command?: string[];
}

/** A finished run: `run.json` in full. */
export interface RunRecord extends RunSetup, Judgement {
  violations: RunViolation[];
  /** What went wrong with the run itself, such as an adapter that malfunctioned. Any of these keeps it from passing. */
  errors: readonly string[];
  /** The gate's reasons as sentences, for whoever opens the file. Fencepost never reads them. */
  reasons: string[];
  /** The judge found an order of the operations, which is too long to save. */
  ordered?: true;
  operations: Record<Outcome, number>;
  /** How many faults landed, in all and by name. */
  faults: number;
  landed: Record<string, number>;
  /** How long the clients worked, the final round included. */
  elapsedSeconds: number;
  interrupted: boolean;
  /** The adapter malfunctioned in a way that can look like a violation, so no judge may be believed on its history. */
  distrusted?: true;
  /** Never saved: why the folder holds only a part of the run, as found when it was opened. */
  incomplete?: string;
  /** Never saved: what sets it apart from the runs that it was merged with, beyond its workload and its store. */
  labels?: string[];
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
  /** Among merged suites, the table that it belongs in. */
  store?: string;
}

/** `suite.json`, in a folder that holds a folder for each of several runs. */
export interface SuiteRecord {
  format: typeof runFormat;
  /** When it started, in ISO 8601. */
  startedAt: string;
  /** What was asked, which is the same text for every shard of one suite. */
  request: string;
  /** Shards count from 1. */
  shard: { index: number; count: number };
  /** The first of its seeds, and whether `--seed` gave it. Otherwise each shard drew its own. */
  seed?: number;
  seedGiven: boolean;
  /** The folders of the finished runs. */
  runs: string[];
  unsupported: UnsupportedWorkload[];
  /** `false` until the last run has ended, and for good if it was interrupted. */
  complete: boolean;
  /** A new violation left some of its seeds untried. */
  stoppedEarly?: true;
  /** `--require`. */
  required?: string[];
  /** How many more runs passed and were deleted to save space. */
  discarded?: number;
}

/** All the runs of one command, or of several shards merged. */
export interface Batch {
  /** The folder with the report of them all. */
  dir: string;
  runs: SavedRun[];
  unsupported: UnsupportedWorkload[];
  /** What is missing from it, such as a shard. Any gap keeps it from passing. */
  gaps: string[];
  /** The accepted violations that were looked for and did not appear. */
  unseen: string[];
  /** The guarantees of which each must have held, or be broken, in some run. */
  required?: readonly string[];
  /** How many more runs passed and were deleted to save space. */
  discarded?: number;
}
