// Brings what a folder of format 1 holds to today's shapes. No other file knows that there was another format.
import { migrateSpec } from './migration/spec.ts';
import { runFormat, type RunRecord, type RunSetup, type SuiteRecord } from './run-record.ts';

export const oldFormat = 1;

/** `run.json`, which has no verdict if the run was killed. */
export type OldRun = Omit<RunSetup, 'format'> & Partial<Omit<RunRecord, 'format'>>;

/** The first release did not record which faults act on servers. It had these. */
const serverFaults = ['partition', 'pause', 'kill'];

export function migrateRun(old: OldRun): RunSetup | RunRecord {
  const onServers = old.nemesis.used.filter((fault) => serverFaults.includes(fault));
  return { ...old, format: runFormat, nemesis: { onServers, ...old.nemesis }, spec: migrateSpec(old) };
}

export function migrateSuite(old: Omit<SuiteRecord, 'format'>): SuiteRecord {
  return { ...old, format: runFormat };
}

/** `plan.json` has no format of its own. It has that of `_run`, the `run.json` beside it. */
export function migratePlan(old: unknown, _run: OldRun): unknown {
  return old;
}
