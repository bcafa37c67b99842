import { againOf, circumstancesOf, guaranteesOf, standingOf } from '../render/basis.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { doubtsOf, gateOf } from './gate.ts';
import { printable } from '../render/printable.ts';
import { historyOfRun } from '../publish.ts';
import type { Batch } from '../store/run-record.ts';
import { storyOf, storyText } from '../render/story.ts';
import { statuses } from '../render/wording.ts';

export type GuaranteeOutcome = { kind: 'passed' } | { kind: 'failed' | 'skipped'; text: string };

const failed = (...lines: string[]): GuaranteeOutcome => ({ kind: 'failed', text: lines.map(printable).join('\n') });

/** What a test runner should make of one guarantee, over all the runs of its workload. */
export async function guaranteeOutcome(batch: Batch, workload: string, guarantee: string): Promise<GuaranteeOutcome> {
  const runs = batch.runs.filter(({ record }) => record.workload === workload);
  for (const run of runs) {
    const { record, dir } = run;
    const violation = record.violations.find((one) => one.guarantee === guarantee && one.accepted === undefined);
    if (!violation) continue;
    const story = storyText(storyOf(violation, faultWindows((await historyOfRun(run)).marks)));
    const lines = [`${violation.headline}, in ${circumstancesOf(record)}`, '', ...story, '', violation.explanation];
    return failed(...lines, ...standingOf(violation), `Report  ${dir}/report.html`, `Again   ${againOf(record)}`);
  }

  const doubts = runs
    .filter(({ record }) => gateOf(record) === 'inconclusive')
    .map(({ record }) => `${circumstancesOf(record)} proved nothing: ${doubtsOf(record).join('; ')}`);
  if (doubts.length + batch.gaps.length > 0) return failed(...doubts, ...batch.gaps);

  const accepted = runs.flatMap(({ record }) => record.violations).find((one) => one.guarantee === guarantee)?.accepted;
  if (accepted !== undefined) return { kind: 'skipped', text: printable(`broken, and accepted: ${accepted}`) };
  const results = runs.flatMap(({ record }) => guaranteesOf(record)).filter(({ name }) => name === guarantee);
  if (results.some(({ status }) => status === 'held')) return { kind: 'passed' };
  return { kind: 'skipped', text: statuses[results[0]?.status ?? 'unsupported'].word };
}
