import type { Verdict } from '../checker/judgement.ts';
import { decideGate } from '../results/gate/gate.ts';
import { resultOf, type RunResult } from '../results/render/result.ts';
import type { RunOptions } from './spec/request.ts';

export interface RunResults {
  /** The verdict over all the runs, with the accepted violations set aside. */
  gate: Verdict;
  runs: RunResult[];
  /** The folder with `report.html` and `junit.xml`. */
  dir: string;
}

/** Does what `fencepost run` does, and prints nothing. Rejects where the command would exit with 2. */
export async function run(options: RunOptions = {}): Promise<RunResults> {
  // Loaded only now, so that a program that just checks histories does not pay for it.
  const { runQuietly } = await import('./run-quietly.ts');
  const runs: RunResult[] = [];
  const batch = await runQuietly(options, (judged) => runs.push(resultOf(judged.run)));
  return { gate: decideGate(batch).verdict, runs, dir: batch.dir };
}
