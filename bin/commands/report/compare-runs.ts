import { existsSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { compare } from '../../../results/compare/compare.ts';
import { comparisonSummary, renderComparison } from '../../../results/compare/comparison-text.ts';
import { mergeRuns } from '../../../results/gate/merge.ts';
import { openRuns } from '../../../results/gate/reopen.ts';
import { shownRunsOf } from '../../../results/publish.ts';
import { notes } from '../../../results/render/terminal-blocks.ts';
import { shellLine } from '../../../results/render/wording.ts';
import { writeComparisonReport } from '../../../results/report/write.ts';
import { createFolder } from '../../../results/store/run-folder.ts';
import type { SavedRun } from '../../../results/store/run-record.ts';
import { judges } from '../../../runner/catalogue.ts';
import { launcher } from '../../../runner/spec/launcher.ts';
import { exitCode } from '../../exit-code.ts';
import type { ReportFlags } from './report-runs.ts';

/** Shrinking keeps one kind of violation and few timings, so a shrunk run is compared as it was at first. */
async function unshrunk(run: SavedRun): Promise<SavedRun> {
  const original = join(run.dir, 'original');
  if (!run.record.shrunkFrom || !existsSync(original)) return run;
  return (await openRuns([original], judges)).runs[0];
}

async function sideAt(dir: string) {
  const side = await mergeRuns([dir], { judges });
  const runs = await Promise.all(side.runs.map(unshrunk));
  return { ...side, runs: runs.map((run) => ({ ...run, record: { ...run.record, launcher: launcher() } })) };
}

/** The command `report --compare`. Returns the exit code. */
export async function compareRuns(dirs: string[], { out, json }: ReportFlags): Promise<number> {
  if (dirs.length !== 2) throw new Error(`--compare takes two folders, BEFORE and AFTER, and got ${dirs.length}`);
  const [before, after] = [await sideAt(dirs[0]), await sideAt(dirs[1])];
  const comparison = compare(before, after, judges);
  const page = join(createFolder(out, 'comparison'), 'report.html');
  await writeComparisonReport(page, comparison, await shownRunsOf(before, judges), await shownRunsOf(after, judges));
  if (json) console.log(JSON.stringify({ ...comparison, report: page }));
  else console.log([renderComparison(comparison), ...notes([`Report  ${shellLine([page])}`])].join('\n\n'));
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) await appendFile(summary, comparisonSummary(comparison));
  return exitCode([comparison.verdict]);
}
