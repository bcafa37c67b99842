import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gateOf, gateOfBatch, standings } from '../results/gate/gate.ts';
import { printable } from '../results/render/printable.ts';
import { historyOfRun } from '../results/publish.ts';
import type { Batch } from '../results/store/run-record.ts';
import { jobSummary } from '../results/render/summary.ts';
import { renderRun, renderSuite } from '../results/render/terminal.ts';
import { count, shellLine } from '../results/render/wording.ts';
import { exitCode } from './exit-code.ts';

/** The table of several runs. If just one of them has a new violation, its story follows. */
export async function renderBatch({ runs, unsupported, dir }: Batch): Promise<string> {
  const failing = runs.filter(({ record }) => gateOf(record) === 'violation');
  const story = failing.length === 1 ? [renderRun(failing[0], await historyOfRun(failing[0]))] : [];
  const report = `  ${count(runs.length, 'run')} in all\n  Report  ${printable(shellLine([join(dir, 'report.html')]))}`;
  const toldInFull = story.length > 0 && runs.length === 1 && unsupported.length === 0;
  const table = toldInFull ? [] : [renderSuite(runs, unsupported, story.length > 0 ? failing : [])];
  return [...table, ...story, report].join('\n\n');
}

/** Says where the build stands, here and in GitHub's job summary, and answers the exit code. */
export async function closeGate(batch: Batch, { json = false, expecting = false }): Promise<number> {
  const gate = gateOfBatch(batch);
  const lines = [
    ...batch.gaps.map((gap) => `Inconclusive: ${gap}`),
    ...batch.unseen.map((unseen) => `Accepted, but not seen this time: ${unseen}`),
    ...(expecting ? [`The gate: ${standings[gate]}`] : []),
  ];
  for (const line of lines) console[json ? 'error' : 'log'](`  ${printable(line)}`);
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) await appendFile(summary, await jobSummary(batch));
  return exitCode([gate]);
}
