import { join } from 'node:path';
import { check } from '../checker/check.ts';
import type { History } from '../checker/history/history.ts';
import type { Judge } from '../checker/judgement.ts';
import { decideGate } from './gate/gate.ts';
import { matricesOf } from './gate/matrix.ts';
import { junitXml } from './render/junit.ts';
import type { ReportedRun } from './report/section.ts';
import { writeRunReport } from './report/write.ts';
import { replaceFile } from './store/replace-file.ts';
import type { Batch, RunRecord, SavedRun } from './store/run-record.ts';
import { readSavedHistory } from './store/saved-history.ts';

/** Up to this many runs all go into the page. Of more, those go in that decide a cell of the table. */
const runsInAPage = 40;

const judgeOf = ({ model }: RunRecord, judges: readonly Judge[]) => judges.find(({ name }) => name === model);

async function publish(batch: Batch, shown: readonly ReportedRun[]): Promise<void> {
  replaceFile(join(batch.dir, 'junit.xml'), junitXml(batch.runs, decideGate(batch).reasons));
  await writeRunReport(join(batch.dir, 'report.html'), batch, shown);
}

/** Writes the report and the JUnit file of one run, in its folder. */
export function publishRun({ record, dir }: SavedRun, history: History, judges: readonly Judge[]): Promise<void> {
  const batch = { dir, runs: [{ record, dir }], unsupported: [], gaps: [], unseen: [] };
  return publish(batch, [{ record, history, judge: judgeOf(record, judges) }]);
}

async function withHistory({ record, dir }: SavedRun, judges: readonly Judge[]): Promise<ReportedRun> {
  const [history, judge] = [await readSavedHistory(dir), judgeOf(record, judges)];
  // `run.json` does not keep the order that the checker found, so it is found again.
  const order = judge && record.ordered ? (await check(history, judge)).order : undefined;
  return { record: { ...record, order }, history, judge };
}

/** Writes the report and the JUnit file of several runs. */
export async function publishBatch(batch: Batch, judges: readonly Judge[]): Promise<void> {
  const { runs, unsupported } = batch;
  const matrices = matricesOf(
    runs.map(({ record }) => record),
    unsupported,
  );
  const deciding = new Set(matrices.flatMap(({ rows }) => rows.flatMap(({ cells }) => cells.map((cell) => cell?.run))));
  const shown = [];
  for (const [position, run] of runs.entries()) {
    if (runs.length <= runsInAPage || deciding.has(position)) shown.push(await withHistory(run, judges));
  }
  await publish(batch, shown);
}
