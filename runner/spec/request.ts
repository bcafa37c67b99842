import type { AdapterFactory } from '../../adapters/contract.ts';

/** The flags of `fencepost run` under the same names, without `--shard`, `--write-expect` and `--json`. */
export interface RunOptions {
  backend?: string;
  /** The path of your adapter's module, or the function that it exports. */
  adapter?: string | AdapterFactory;
  /** This and the next two take a list of two for a rollout, in which some clients run one and the others the other. */
  adapterCommand?: string | readonly string[];
  /** The path of a program file. */
  program?: string | readonly string[];
  /** A lock library that `fencepost list` names, as `NAME` or `NAME@VERSION`. It brings its adapter and its store. */
  library?: string | readonly string[];
  /** The suite, if absent. */
  workload?: string;
  /** Every fault that applies by default, if absent. `[]` is none. */
  nemesis?: readonly string[];
  bug?: string;
  /** The path of a scenario file. */
  scenario?: string;
  set?: Readonly<Record<string, string | number | boolean>>;
  host?: string;
  /** Each `HOST:PORT` that your adapter may reach besides the cluster that Fencepost starts. */
  allow?: readonly string[];
  /** A cluster that you run yourself. The next five options go with it. */
  endpoint?: readonly string[];
  user?: string;
  passwordFile?: string;
  cacert?: string;
  cert?: string;
  key?: string;
  nodes?: number;
  clients?: number;
  /** In seconds. */
  duration?: number;
  seed?: number;
  runs?: number;
  /** The path of the file of accepted violations. */
  expect?: string;
  /** The gate is `inconclusive` unless each of these guarantees held, or is broken, in some run. */
  require?: readonly string[];
  out?: string;
  /** Aborting it is like Ctrl-C: the current run heals, checks what it has and cleans up. */
  signal?: AbortSignal;
}

/** What the user asked for, as typed. Only `resolve` and its steps read it. */
export interface RunRequest extends Omit<RunOptions, 'signal'> {
  /** Shards count from 1. */
  shard?: { index: number; count: number };
  /** The violations will be drafted into a file of accepted ones, so every kind must be found and none shrunk away. */
  drafting?: boolean;
}
