import { join } from 'node:path';
import { check } from '../checker/check.ts';
import type { History } from '../checker/history/history.ts';
import type { Judge } from '../checker/judgement.ts';
import { assessRun, decideGate } from './gate/gate.ts';
import { matricesOf } from './gate/matrix.ts';
import { junitXml } from './render/junit.ts';
import type { ReportedRun } from './report/section.ts';
import { writeRunReport } from './report/write.ts';
import { replaceFile } from './store/replace-file.ts';
import type { Batch, RunRecord, SavedRun } from './store/run-record.ts';
import { readSavedHistory } from './store/saved-history.ts';

/** Up to this many runs all go into the page. */
const runsInAPage = 40;
/** Of more, those go in that decide a cell of the table, and this many of those that did not pass. */
const failuresInAPage = 200;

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

/** The runs that get a part of the page, with their histories. */
export async function shownRunsOf(
  { runs, unsupported }: Pick<Batch, 'runs' | 'unsupported'>,
  judges: readonly Judge[],
): Promise<ReportedRun[]> {
  const records = runs.map(({ record }) => record);
  const cells = matricesOf(records, unsupported).flatMap(({ rows }) => rows.flatMap((row) => row.cells));
  const assessed = records.map(assessRun);
  const failures = ['violation', 'inconclusive', 'pass'].flatMap((gate) =>
    [...runs.keys()].filter((at) => assessed[at].gate === gate && assessed[at].verdict !== 'pass'),
  );
  const wanted = new Set([...cells.map((cell) => cell?.run), ...failures.slice(0, failuresInAPage)]);
  const shown = [];
  for (const [position, run] of runs.entries()) {
    if (runs.length <= runsInAPage || wanted.has(position)) shown.push(await withHistory(run, judges));
  }
  return shown;
}

/** Writes the report and the JUnit file of several runs. */
export async function publishBatch(batch: Batch, judges: readonly Judge[]): Promise<void> {
  await publish(batch, await shownRunsOf(batch, judges));
}
