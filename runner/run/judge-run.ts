import { check } from '../../checker/check.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import type { History } from '../../checker/history/history.ts';
import type { Judge } from '../../checker/judgement.ts';
import type { Malfunction } from '../../clients/checked.ts';
import { withheld } from '../../results/gate/distrust.ts';
import { finishedRecord } from '../../results/gate/finished-record.ts';
import type { RunRecord } from '../../results/store/run-record.ts';
import type { RunSpec } from '../spec/run-spec.ts';
import { isHistoryTrue } from './malfunction.ts';
import type { RecordedRun } from './recording/run.ts';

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
function remarksOnScenario({ landed }: RecordedRun, { marks }: History): string[] {
  const missed = faultWindows(marks).filter((window) => window.landed === false && landed[window.name] > 0);
  const listed = missed.map(({ name, start }) => `${name} at ${(start.time! / 1e9).toFixed(1)} s`);
  return missed.length > 0 ? [`Some faults of the scenario did not land: ${listed.join(', ')}.`] : [];
}

/** All of `run.json`: what the judge says of the history, and what only the runner knows. */
export async function judgeRun(
  recorded: RecordedRun,
  history: History,
  malfunctions: readonly Malfunction[],
  { scenario }: RunSpec,
): Promise<RunRecord> {
  const { planned, setup, landed, runErrors, interrupted } = recorded;
  const distrusted = !isHistoryTrue(malfunctions);
  const judge = distrusted ? distrusting(planned.workload.judge) : planned.workload.judge;
  const judgement = await check(history, withUnsupported(recorded.unsupported, judge));
  const remarks = [
    ...(setup.remarks ?? []),
    ...(scenario && !setup.shrunkFrom && !judgement.episodes ? remarksOnScenario(recorded, history) : []),
  ];
  return finishedRecord({ ...setup, remarks }, judgement, {
    operations: recorded.recorder.operations,
    landed,
    elapsedSeconds: Math.round(recorded.elapsedMs) / 1000,
    interrupted,
    marks: history.marks,
    ...(distrusted && { distrusted }),
    errors: [...malfunctions.slice(0, 1).map(({ message }) => message), ...runErrors],
  });
}
