import { appendFile } from 'node:fs/promises';
import { decideGate } from '../results/gate/gate.ts';
import { jobSummary } from '../results/render/summary.ts';
import { gateLines } from '../results/render/terminal.ts';
import type { Batch } from '../results/store/run-record.ts';
import { exitCode } from './exit-code.ts';

/** Says where the build stands, here and in GitHub's job summary, and returns the exit code. */
export async function printGate(batch: Batch, { json = false, expecting = false }): Promise<number> {
  for (const line of gateLines(batch, { expecting })) console[json ? 'error' : 'log'](line);
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) await appendFile(summary, await jobSummary(batch));
  return exitCode([decideGate(batch).verdict]);
}
