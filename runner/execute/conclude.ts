import { check } from '../../checker/check.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge } from '../../checker/judgement.ts';
import { readHistory } from '../../checker/history/read.ts';
import { saveRecord } from '../../results/store/run-folder.ts';
import type { RunRecord, SavedRun } from '../../results/store/run-record.ts';
import { distrusting, malfunctionsOf } from './malfunction.ts';
import type { RecordedRun } from './recording/run.ts';

export interface JudgedRun {
  run: SavedRun;
  history: History;
}

/** A judge sees only that a guarantee was never exercised. We know when that is because a method is missing. */
function knowing(unsupported: readonly string[], judge: Judge): Judge {
  return {
    ...judge,
    async judge(history, options) {
      const ruling = await judge.judge(history, options);
      const guarantees = ruling.guarantees.map((guarantee) =>
        unsupported.includes(guarantee.name) && guarantee.status !== 'broken'
          ? { name: guarantee.name, status: 'unsupported' as const, reason: 'the adapter lacks a method that it needs' }
          : guarantee,
      );
      return { ...ruling, guarantees };
    },
  };
}

/** Judges a run from its saved history, and completes its `run.json`. */
export async function conclude(
  recorded: RecordedRun,
  interrupted: boolean,
  annotate: (record: RunRecord) => RunRecord,
): Promise<JudgedRun> {
  const { assignment, setup, landed, runErrors } = recorded;
  const history = await readHistory(recorded.history.path);
  const malfunctions = malfunctionsOf(recorded.connections);
  const judge = distrusting(malfunctions, assignment.workload.judge);
  const judgement = await check(history, knowing(recorded.unsupported, judge));

  const missed = setup.nemesis.requested.filter((fault) => !landed[fault]);
  const reasons = [...judgement.reasons, ...runErrors, ...missed.map((fault) => `the fault ${fault} never landed`)];
  if (malfunctions.length > 0) reasons.unshift(malfunctions[0].message);
  const record = annotate({
    ...setup,
    ...judgement,
    verdict: judgement.verdict === 'pass' && reasons.length > 0 ? 'inconclusive' : judgement.verdict,
    reasons,
    operations: recorded.recorder.operations,
    faults: Object.values(landed).reduce((sum, times) => sum + times, 0),
    landed,
    elapsedSeconds: Math.round(recorded.elapsedMs) / 1000,
    interrupted,
  });
  saveRecord(assignment.dir, record);
  return { run: { record, dir: assignment.dir }, history };
}
