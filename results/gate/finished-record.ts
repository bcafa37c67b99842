import type { FaultMark } from '../../checker/history/history.ts';
import type { Judgement } from '../../checker/judgement.ts';
import type { RunRecord, RunSetup } from '../store/run-record.ts';
import { withFaultsBefore } from './causes.ts';
import { assessRun } from './gate.ts';
import { sentencesOf } from './reasons.ts';

/** What the runner knows of a run that has ended, and the marks of its history. */
export interface RunEnding extends Pick<
  RunRecord,
  'operations' | 'landed' | 'elapsedSeconds' | 'interrupted' | 'distrusted' | 'errors'
> {
  marks: readonly FaultMark[];
}

/** All of `run.json`, with the verdict and the reasons that the gate gives the run. */
export function finishedRecord(setup: RunSetup, judgement: Judgement, { marks, ...ending }: RunEnding): RunRecord {
  const remarks = [...(setup.remarks ?? []), ...(judgement.remarks ?? [])];
  const record: RunRecord = {
    ...setup,
    ...judgement,
    ...ending,
    remarks: remarks.length > 0 ? remarks : undefined,
    violations: withFaultsBefore(judgement.violations, setup, marks),
    ordered: judgement.order && true,
    faults: Object.values(ending.landed).reduce((sum, times) => sum + times, 0),
  };
  const { verdict, reasons } = assessRun(record);
  return { ...record, verdict, reasons: sentencesOf(reasons) };
}
