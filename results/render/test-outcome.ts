import { adviceOf, againOf, circumstancesOf, needsOf, acceptanceOf } from './run-text.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { assessRun, decideGate } from '../gate/gate.ts';
import { sentencesOf } from '../gate/reasons.ts';
import { printable } from './printable.ts';
import { readSavedHistory } from '../store/saved-history.ts';
import type { Batch } from '../store/run-record.ts';
import { storyOf, storyText } from './story.ts';
import { statuses } from './wording.ts';

export type TestOutcome = { kind: 'passed' } | { kind: 'failed' | 'skipped'; text: string };

const failed = (...lines: string[]): TestOutcome => ({ kind: 'failed', text: lines.map(printable).join('\n') });

/** What a test runner should make of one guarantee, over all the runs of its workload. */
export async function testOutcome(batch: Batch, workload: string, guarantee: string): Promise<TestOutcome> {
  const runs = batch.runs.filter(({ record }) => record.workload === workload);
  for (const { record, dir } of runs) {
    const violation = record.violations.find((one) => one.guarantee === guarantee && one.accepted === undefined);
    if (!violation) continue;
    const story = storyText(storyOf(violation, faultWindows((await readSavedHistory(dir)).marks)));
    const lines = [`${violation.headline}, in ${circumstancesOf(record)}`, '', ...story, '', violation.explanation];
    return failed(
      ...lines,
      ...acceptanceOf(violation),
      ...adviceOf(violation),
      `Report  ${dir}/report.html`,
      `Again   ${againOf(record, violation)}`,
      ...needsOf(record),
    );
  }

  const assessed = runs.map(({ record }) => ({ record, ...assessRun(record) }));
  const doubts = assessed
    .filter(({ gate }) => gate === 'inconclusive')
    .map(({ record, reasons }) => `${circumstancesOf(record)} proved nothing: ${sentencesOf(reasons).join('; ')}`)
    .concat(sentencesOf(decideGate(batch).reasons));
  if (doubts.length > 0) return failed(...doubts);

  const accepted = runs.flatMap(({ record }) => record.violations).find((one) => one.guarantee === guarantee)?.accepted;
  if (accepted !== undefined) return { kind: 'skipped', text: printable(`broken, and accepted: ${accepted}`) };
  const results = assessed.flatMap(({ guarantees }) => guarantees).filter(({ name }) => name === guarantee);
  if (results.some(({ status }) => status === 'held')) return { kind: 'passed' };
  return { kind: 'skipped', text: statuses[results[0]?.status ?? 'unsupported'].word };
}
