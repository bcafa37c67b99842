// A saved verdict counts only if the folder still holds the whole run that earned it.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { check } from '../../checker/check.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge, Judgement } from '../../checker/judgement.ts';
import { files } from '../store/run-folder.ts';
import type { RunRecord, RunSetup, SavedRun } from '../store/run-record.ts';
import { readSavedHistory } from '../store/saved-history.ts';
import { findRuns, readRunFile, type SavedRuns } from '../store/saved-runs.ts';
import { withheld } from './distrust.ts';
import { accept } from './expectations.ts';
import { finishedRecord } from './finished-record.ts';
import { flawsOf, withoutHeld } from './gate.ts';

const neverEnded = 'the run never ended';

function endedOperations({ operations }: History): RunRecord['operations'] {
  const counts = { ok: 0, fail: 0, info: 0 };
  for (const operation of operations) if (operation.return !== undefined) counts[operation.outcome]++;
  return counts;
}

const total = ({ ok, fail, info }: RunRecord['operations']): number => ok + fail + info;

/** Says so if the history is not the one that the run recorded. */
function mismatchOf(record: RunRecord, history: History): string | undefined {
  const [recorded, found] = [total(record.operations), total(endedOperations(history))];
  if (found === recorded) return undefined;
  const what = found > recorded ? 'was changed' : found === 0 ? 'was emptied' : 'was cut short';
  return `the history ${what}: it holds ${found} operations, and the run recorded ${recorded}`;
}

function judgeOf({ model }: RunSetup, dir: string, judges: readonly Judge[]): Judge {
  const judge = judges.find(({ name }) => name === model);
  if (judge) return judge;
  throw new Error(`${dir} needs the model "${model}", which this version of Fencepost does not have`);
}

/** A run that was killed has no verdict, so its record is made from what it wrote of its history. */
async function judgeUnfinished(setup: RunSetup, dir: string, judges: readonly Judge[]): Promise<SavedRun> {
  const history = await readSavedHistory(dir);
  const landed: Record<string, number> = {};
  for (const window of faultWindows(history.marks)) {
    if (window.landed) landed[window.name] = (landed[window.name] ?? 0) + 1;
  }
  const last = history.operations.at(-1);
  const record = finishedRecord(setup, await check(history, judgeOf(setup, dir, judges)), {
    operations: endedOperations(history),
    landed,
    elapsedSeconds: (last?.returnedAt ?? last?.calledAt ?? 0) / 1e9,
    interrupted: false,
    errors: [neverEnded],
  });
  return { dir, record: { ...accept(record, setup.expectations ?? []), incomplete: neverEnded } };
}

async function verified({ record, dir }: SavedRun, judges: readonly Judge[]): Promise<SavedRun> {
  const history = await readSavedHistory(dir);
  const incomplete = mismatchOf(record, history);
  if (incomplete === undefined) return { record, dir };
  // What the run found stands. If it found nothing, what the file holds now may still show a violation.
  if (record.violations.length > 0 || record.distrusted) return { record: { ...record, incomplete }, dir };
  const { verdict, violations, guarantees } = await check(history, judgeOf(record, dir, judges));
  return {
    record: { ...record, ...(verdict === 'violation' && { verdict, violations, guarantees }), incomplete },
    dir,
  };
}

/** Every run in or below the folders, killed ones too, in the order in which they began. */
export async function openRuns(
  dirs: readonly string[],
  judges: readonly Judge[],
): Promise<Omit<SavedRuns, 'unfinished'>> {
  const { unfinished, ...found } = await findRuns(dirs);
  const runs: SavedRun[] = [];
  for (const run of found.runs) runs.push(await verified(run, judges));
  for (const { record, dir } of unfinished) runs.push(await judgeUnfinished(record, dir, judges));
  return { ...found, runs: runs.sort((a, b) => a.record.startedAt.localeCompare(b.record.startedAt)) };
}

function flawsOfSaved(record: RunSetup | RunRecord | Error, history: History): string[] {
  if (record instanceof Error) return [`it is not known whether the run finished: ${record.message}`];
  return 'verdict' in record ? flawsOf({ ...record, incomplete: mismatchOf(record, history) }) : [neverEnded];
}

/**
 * For `check`: if the file is the history of a saved run, adds what went wrong with that run, so that the history
 * cannot pass where the run would not. Any other file keeps its judgement.
 */
export async function withFlawsOfRun(file: string, history: History, judgement: Judgement): Promise<Judgement> {
  const dir = dirname(file);
  if (!basename(file).startsWith(files.history) || !existsSync(join(dir, files.run))) return judgement;
  const record = await readRunFile(dir).catch((error: Error) => error);
  const flaws = flawsOfSaved(record, history);
  if (flaws.length === 0) return judgement;
  if ('distrusted' in record) return { ...judgement, ...withheld(judgement), verdict: 'inconclusive', reasons: flaws };
  return {
    ...judgement,
    verdict: judgement.verdict === 'violation' ? 'violation' : 'inconclusive',
    guarantees: withoutHeld(judgement.guarantees, flaws.join('; ')),
    reasons: [...new Set([...flaws, ...judgement.reasons])],
  };
}
