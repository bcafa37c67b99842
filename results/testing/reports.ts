import { join } from 'node:path';
import { writeCheckReport, writeRunReport } from '../report/write.ts';
import { judges } from '../../runner/catalogue.ts';
import { scratch } from '../../testing/cli.ts';
import { checked, dualOwnership } from './histories.ts';

/** The path of a page on these checked files. */
export async function reportOnFiles(files, options) {
  const path = join(scratch(), 'report.html');
  await writeCheckReport(path, files, options);
  return path;
}

export const reportOn = async (history, model) => reportOnFiles([await checked(history, model)]);

/** The path of a page on these saved runs, which all have the same history. `batch` adds fields to their batch. */
export async function reportOnRuns(runs, { history = dualOwnership(), ...batch } = {}) {
  const path = join(scratch(), 'report.html');
  const shown = runs.map(({ record }) => ({
    record,
    history,
    judge: judges.find(({ name }) => name === record.model),
  }));
  await writeRunReport(path, { runs, unsupported: [], gaps: [], unseen: [], ...batch }, shown);
  return path;
}
