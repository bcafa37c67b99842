// A saved verdict counts only if the folder still holds the whole run that earned it.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { check } from '../../checker/check.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge, Judgement } from '../../checker/judgement.ts';
import { migrateViolations } from '../store/migration.ts';
import { files } from '../store/run-folder.ts';
import type { RunRecord, RunSetup } from '../store/run-record.ts';
import { readSavedHistory } from '../store/saved-history.ts';
import { findRuns, readRunFile, type FoundRun, type SavedSuite } from '../store/saved-runs.ts';
import { withFaultsBefore } from './causes.ts';
import { withheld } from './distrust.ts';
import { accept } from './expectations.ts';
import { finishedRecord } from './finished-record.ts';
import { flawsOf, withoutHeld } from './gate.ts';
import { type Flaw, sentencesOf } from './reasons.ts';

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
async function judgeUnfinished(setup: RunSetup, history: History, judge: () => Promise<Judgement>): Promise<RunRecord> {
  const landed: Record<string, number> = {};
  for (const window of faultWindows(history.marks)) {
    if (window.landed) landed[window.name] = (landed[window.name] ?? 0) + 1;
  }
  const last = history.operations.at(-1);
  const record = finishedRecord(setup, await judge(), {
    operations: endedOperations(history),
    landed,
    elapsedSeconds: (last?.returnedAt ?? last?.calledAt ?? 0) / 1e9,
    interrupted: false,
    errors: [neverEnded],
    marks: history.marks,
  });
  return { ...accept(record, setup.expectations ?? []), incomplete: neverEnded };
}

async function verified(saved: RunRecord, history: History, judge: () => Promise<Judgement>): Promise<RunRecord> {
  const record = { ...saved, incomplete: mismatchOf(saved, history) };
  // What the run found stands. If it found nothing, what the file holds now may still show a violation.
  if (record.violations.length > 0) return migrateViolations(record, history, judge);
  if (record.incomplete === undefined || record.distrusted) return record;
  const { verdict, violations, guarantees } = await judge();
  if (verdict !== 'violation') return record;
  return { ...record, verdict, guarantees, violations: withFaultsBefore(violations, record, history.marks) };
}

/** Every run in or below the folders, killed ones too, in the order in which they began. */
export async function openRuns(
  dirs: readonly string[],
  judges: readonly Judge[],
): Promise<{ runs: FoundRun<RunRecord>[]; suites: SavedSuite[] }> {
  const { suites, runs: found } = await findRuns(dirs);
  const runs = [];
  for (const { record, ...run } of found) {
    const history = await readSavedHistory(run.dir);
    const judge = () => check(history, judgeOf(record, run.dir, judges));
    const opened = 'verdict' in record ? verified(record, history, judge) : judgeUnfinished(record, history, judge);
    runs.push({ ...run, record: await opened });
  }
  return { runs, suites };
}

function flawsOfSaved(record: RunSetup | RunRecord | Error, history: History): Flaw[] {
  if ('verdict' in record) return flawsOf({ ...record, incomplete: mismatchOf(record, history) });
  const text = record instanceof Error ? `it is not known whether the run finished: ${record.message}` : neverEnded;
  return [{ kind: 'incomplete', text }];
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
  const reasons = sentencesOf(flaws);
  if ('distrusted' in record) return { ...judgement, ...withheld(judgement), verdict: 'inconclusive', reasons };
  return {
    ...judgement,
    verdict: judgement.verdict === 'violation' ? 'violation' : 'inconclusive',
    guarantees: withoutHeld(judgement.guarantees, flaws),
    reasons: [...reasons, ...judgement.reasons],
  };
}
