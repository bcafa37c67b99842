import { join } from 'node:path';
import { check } from '../checker/check.ts';
import type { History } from '../checker/history/history.ts';
import type { Judge } from '../checker/judgement.ts';
import { builtInJudges } from '../checker/judges.ts';
import { junitXml } from './render/junit.ts';
import { decideGate } from './gate/gate.ts';
import { matricesOf } from './gate/matrix.ts';
import { writeRunReport } from './report/write.ts';
import { replaceFile } from './store/replace-file.ts';
import { readSavedHistory } from './store/saved-history.ts';
import type { Batch, SavedRun } from './store/run-record.ts';

/** Up to this many runs all go into the page. Of more, those go in that decide a cell of the table. */
const runsInAPage = 40;

export async function publishRun(run: SavedRun, history: History, _judges: readonly Judge[] = []): Promise<void> {
  replaceFile(join(run.dir, 'junit.xml'), junitXml([run]));
  await writeRunReport(join(run.dir, 'report.html'), [{ run, history }]);
}

export const historyOfRun = ({ dir }: SavedRun): Promise<History> => readSavedHistory(dir);

/** `run.json` does not keep the order that the checker found, so it is found again. */
async function reopen(run: SavedRun): Promise<{ run: SavedRun; history: History }> {
  const history = await historyOfRun(run);
  const judge = builtInJudges.find(({ name }) => name === run.record.model);
  const order = judge && run.record.verdict === 'pass' ? (await check(history, judge)).order : undefined;
  return { run: { ...run, record: { ...run.record, order } }, history };
}

/** Writes the report and the JUnit file of several runs. */
export async function publishBatch(batch: Batch, _judges: readonly Judge[] = []): Promise<void> {
  const { dir, runs, unsupported } = batch;
  const gaps = decideGate(batch).reasons;
  replaceFile(join(dir, 'junit.xml'), junitXml(runs, gaps));
  const matrices = matricesOf(
    runs.map(({ record }) => record),
    unsupported,
  );
  const deciding = new Set(matrices.flatMap(({ rows }) => rows.flatMap(({ cells }) => cells.map((cell) => cell?.run))));
  const shown = [];
  for (const [position, run] of runs.entries()) {
    if (runs.length <= runsInAPage || deciding.has(position)) shown.push(await reopen(run));
  }
  await writeRunReport(join(dir, 'report.html'), shown, unsupported, { gaps, runsLeftOut: runs.length - shown.length });
}
