import type { Judgement } from '../../checker/judgement.ts';
import type { RunRecord, RunSetup } from '../store/run-record.ts';
import { assessRun } from './gate.ts';

/** What the runner knows of a run that has ended, beyond its history. */
export interface RunEnding extends Pick<
  RunRecord,
  'operations' | 'landed' | 'elapsedSeconds' | 'interrupted' | 'distrusted'
> {
  /** What went wrong with the run itself, such as an adapter that malfunctioned. Any of these keeps it from passing. */
  errors: readonly string[];
}

/** All of `run.json`, with the verdict and the reasons that the gate gives the run. */
export function finishedRecord(setup: RunSetup, judgement: Judgement, { errors, ...ending }: RunEnding): RunRecord {
  const remarks = [...(setup.remarks ?? []), ...(judgement.remarks ?? [])];
  const record: RunRecord = {
    ...setup,
    ...judgement,
    ...ending,
    remarks: remarks.length > 0 ? remarks : undefined,
    reasons: [...errors, ...judgement.reasons],
    faults: Object.values(ending.landed).reduce((sum, times) => sum + times, 0),
  };
  const { verdict, reasons } = assessRun(record);
  return { ...record, verdict, reasons };
}
