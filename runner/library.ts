import { z } from 'zod';
import type { AdapterFactory } from '../adapters/contract.ts';
import type { Verdict } from '../checker/judgement.ts';
import { resultOf, type RunResult } from '../results/render/result.ts';
import { gateOfBatch } from '../results/gate/gate.ts';
import type { Batch } from '../results/store/run-record.ts';
import { defaults, limits, randomSeed } from './spec/defaults.ts';
import type { ExternalRequest } from '../cluster/external/access.ts';

/** The flags of `fencepost run` under the same names, without `--shard`, `--write-expect` and `--json`. */
export interface RunOptions extends ExternalRequest {
  backend?: string;
  /** The path of your adapter's module, or the function that it exports. */
  adapter?: string | AdapterFactory;
  adapterCommand?: string;
  /** The suite, if absent. */
  workload?: string;
  /** Every fault that applies, if absent. `[]` is none. */
  nemesis?: readonly string[];
  bug?: string;
  /** The path of a scenario file. */
  scenario?: string;
  set?: Readonly<Record<string, string | number | boolean>>;
  host?: string;
  nodes?: number;
  clients?: number;
  /** In seconds. */
  duration?: number;
  seed?: number;
  runs?: number;
  expect?: string;
  out?: string;
  /** Aborting it is like Ctrl-C: the current run heals, checks what it has and cleans up. */
  signal?: AbortSignal;
}

export interface RunResults {
  /** The verdict over all the runs, with the accepted violations set aside. */
  gate: Verdict;
  runs: RunResult[];
  /** The folder with `report.html` and `junit.xml`. */
  dir: string;
}

const upTo = (most: number) => z.int().min(1).max(most);

/** The names are checked where they are looked up. */
const numbers = z.object({
  nodes: upTo(limits.nodes).optional(),
  clients: upTo(limits.clients).optional(),
  duration: z.number().positive().max(limits.seconds).optional(),
  seed: z.int().min(0).max(limits.seed).optional(),
  runs: upTo(limits.runs).optional(),
});

export async function runBatch(options: RunOptions): Promise<Batch> {
  const issue = numbers.safeParse(options).error?.issues[0];
  if (issue) throw new RangeError(`${issue.path.join('.')}: ${issue.message}`);
  const { set = {}, duration, signal = new AbortController().signal, ...rest } = options;
  const request = {
    ...rest,
    host: rest.host ?? defaults.host,
    seed: rest.seed ?? randomSeed(),
    out: rest.out ?? defaults.out,
    settings: Object.fromEntries(Object.entries(set).map(([key, value]) => [key, String(value)])),
    durationSeconds: duration,
  };
  // Loaded only now, so that a program that just checks histories does not pay for it.
  const runner = await import('./execute/run.ts');
  return runner.run(request, { progress() {}, note() {}, finished() {}, interrupted: signal });
}

/** Does what `fencepost run` does, and prints nothing. Rejects where the command would exit with 2. */
export async function run(options: RunOptions = {}): Promise<RunResults> {
  const batch = await runBatch(options);
  return { gate: gateOfBatch(batch), runs: batch.runs.map(resultOf), dir: batch.dir };
}
