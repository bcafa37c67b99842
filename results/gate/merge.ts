import type { Judge } from '../../checker/judgement.ts';
import type { Batch, Expectation } from '../store/run-record.ts';
import { accept, unseenAmong } from './expectations.ts';
import { assessRun } from './gate.ts';
import { openRuns } from './reopen.ts';
import { rejectUnknownGuarantees } from './required.ts';

interface MergeOptions {
  judges: readonly Judge[];
  /** They replace what each run accepted when it was made. */
  expectations?: readonly Expectation[];
  /** In addition to those that were required when the runs were made. */
  required?: readonly string[];
}

/** Gathers saved runs, such as the shards of a suite, into one batch. */
export async function mergeRuns(
  dirs: readonly string[],
  { judges, expectations, required = [] }: MergeOptions,
): Promise<Omit<Batch, 'dir'>> {
  const { stoppedEarly, ...saved } = await openRuns(dirs, judges);
  const runs = saved.runs.map(({ dir, record }) => ({
    dir,
    record: expectations ? accept(record, expectations) : record,
  }));
  const chosen = [
    ...runs.map(({ record }) => ({ guarantees: record.guarantees.map(({ name }) => name) })),
    ...saved.unsupported,
  ];
  // Where runs are missing, so may be the workload that has the guarantee.
  rejectUnknownGuarantees(required, saved.gaps.length > 0 ? judges : chosen);

  // A new violation ends the search for others. If it is accepted afterwards, that search was never made.
  const unsearched = [
    ...stoppedEarly.map((dir) => `${dir} stopped before its last seed; run it with --expect too`),
    ...runs
      .filter(({ record }) => record.shrunkFrom && record.violations.length > 0)
      .map(({ dir }) => `${dir} was shrunk to one violation; run it with --expect too`),
  ];
  const failing = runs.some(({ record }) => assessRun(record).gate === 'violation');
  return {
    ...saved,
    runs,
    gaps: failing ? saved.gaps : [...saved.gaps, ...unsearched],
    required: [...saved.required, ...required],
    unseen: unseenAmong(runs, expectations ?? []),
  };
}
