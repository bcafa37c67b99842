import { check } from '../../checker/check.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge } from '../../checker/judgement.ts';
import { readHistory } from '../../checker/history/read.ts';
import { finishedRecord } from '../../results/gate/finished-record.ts';
import { saveRecord } from '../../results/store/run-folder.ts';
import type { RunRecord, SavedRun } from '../../results/store/run-record.ts';
import { distrusting, malfunctionsOf } from './malfunction.ts';
import type { RecordedRun } from './recording/run.ts';

export interface JudgedRun {
  run: SavedRun;
  history: History;
}

/** A judge sees only that a guarantee was never exercised. We know when that is because a method is missing. */
function withUnsupported(unsupported: readonly string[], judge: Judge): Judge {
  return {
    ...judge,
    async judge(history, options) {
      const result = await judge.judge(history, options);
      const guarantees = result.guarantees.map((guarantee) =>
        unsupported.includes(guarantee.name) && guarantee.status !== 'broken'
          ? { name: guarantee.name, status: 'unsupported' as const, reason: 'the adapter lacks a method that it needs' }
          : guarantee,
      );
      return { ...result, guarantees };
    },
  };
}

/** Judges a run from its saved history, and completes its `run.json`. */
export async function conclude(
  recorded: RecordedRun,
  interrupted: boolean,
  annotate: (record: RunRecord) => RunRecord,
): Promise<JudgedRun> {
  const { planned, setup, landed, runErrors } = recorded;
  const history = await readHistory(recorded.history.path);
  const malfunctions = malfunctionsOf(recorded.connections);
  const judge = distrusting(malfunctions, planned.workload.judge);
  const judgement = await check(history, withUnsupported(recorded.unsupported, judge));

  const record = annotate(
    finishedRecord(setup, judgement, {
      operations: recorded.recorder.operations,
      landed,
      elapsedSeconds: Math.round(recorded.elapsedMs) / 1000,
      interrupted,
      errors: [...malfunctions.slice(0, 1).map(({ message }) => message), ...runErrors],
    }),
  );
  saveRecord(planned.dir, record);
  return { run: { record, dir: planned.dir }, history };
}
