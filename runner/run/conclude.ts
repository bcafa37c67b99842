import { check } from '../../checker/check.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge } from '../../checker/judgement.ts';
import { readHistory } from '../../checker/history/read.ts';
import { withheld } from '../../results/gate/distrust.ts';
import { finishedRecord } from '../../results/gate/finished-record.ts';
import { saveRecord } from '../../results/store/run-folder.ts';
import type { RunRecord, SavedRun } from '../../results/store/run-record.ts';
import type { RunSpec } from '../spec/run-spec.ts';
import { isHistoryTrue, malfunctionsOf } from './malfunction.ts';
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

const distrusting = (judge: Judge): Judge => ({
  ...judge,
  judge: async (history, options) => withheld(await judge.judge(history, options)),
});

/** Each fault of a scenario was asked for, so one that missed is named even if another of its kind landed. */
function remarksOnScenario({ setup, landed }: RecordedRun, { marks }: History): string[] {
  if (!(setup.spec as RunSpec).scenario || setup.shrunkFrom) return [];
  const missed = faultWindows(marks).filter((window) => window.landed === false && landed[window.name] > 0);
  const listed = missed.map(({ name, start }) => `${name} at ${(start.time! / 1e9).toFixed(1)} s`);
  return missed.length > 0 ? [`Some faults of the scenario did not land: ${listed.join(', ')}.`] : [];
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
  const distrusted = !isHistoryTrue(malfunctions);
  const judge = distrusted ? distrusting(planned.workload.judge) : planned.workload.judge;
  const judgement = await check(history, withUnsupported(recorded.unsupported, judge));

  const remarks = [...(setup.remarks ?? []), ...remarksOnScenario(recorded, history)];
  const record = annotate(
    finishedRecord({ ...setup, remarks }, judgement, {
      operations: recorded.recorder.operations,
      landed,
      elapsedSeconds: Math.round(recorded.elapsedMs) / 1000,
      interrupted,
      ...(distrusted && { distrusted }),
      errors: [...malfunctions.slice(0, 1).map(({ message }) => message), ...runErrors],
    }),
  );
  saveRecord(planned.dir, record);
  return { run: { record, dir: planned.dir }, history };
}
