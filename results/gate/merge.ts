import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Judge } from '../../checker/judgement.ts';
import { storeOf, workloadOf } from '../render/run-text.ts';
import { files } from '../store/run-folder.ts';
import type { Batch, Expectation, RunRecord, UnsupportedWorkload } from '../store/run-record.ts';
import type { SavedSuite } from '../store/saved-runs.ts';
import { accept, unseenAmong } from './expectations.ts';
import { assessRun, resultsOf } from './gate.ts';
import { sentencesOf } from './reasons.ts';
import { openRuns } from './reopen.ts';
import { differencesOf } from './request-difference.ts';
import { rejectUnknownGuarantees, unmetRequirements } from './required.ts';
import { missingShards } from './shards.ts';

interface MergeOptions {
  judges: readonly Judge[];
  /** They replace what each run accepted when it was made. */
  expectations?: readonly Expectation[];
  /** In addition to those that were required when the runs were made. */
  required?: readonly string[];
}

/** The suites that ask for the same, such as the shards of one, and their runs. */
interface Request {
  suites: SavedSuite[];
  records: RunRecord[];
}

/** Gives each run the words that set it apart from runs of another adapter, or of another backend on the same server. */
function labeller(records: readonly RunRecord[]): (record: RunRecord) => RunRecord {
  const adapters = new Set(records.map(({ adapter }) => adapter));
  const kinds = [...new Map(records.map((record) => [storeOf(record) + record.backend, record])).values()];
  return (record) => {
    const { adapter, backend } = record;
    const rivalled = kinds.some((other) => storeOf(other) === storeOf(record) && other.backend !== backend);
    const labels = rivalled ? [`backend=${backend}`] : [];
    if (adapter !== undefined && adapters.size > 1) labels.push(`adapter=${adapter}`);
    return { ...record, labels };
  };
}

/** What a request's adapter does not support, in the table and under the labels of the runs that it did make. */
function unsupportedIn({ suites, records }: Request, mixed: boolean): UnsupportedWorkload[] {
  const unsupported = suites.flatMap(({ record }) => record.unsupported);
  if (!mixed) return unsupported;
  if (records.length === 0) return unsupported.map((one) => ({ ...one, store: suites[0].dir }));
  const shared = Object.entries(records[0].settings).filter(([key]) => records.every((one) => key in one.settings));
  const settings = Object.fromEntries(shared);
  return [...new Map(records.map((record) => [storeOf(record), record]))].flatMap(([store, record]) =>
    unsupported.map((one) => ({
      ...one,
      store,
      workload: workloadOf({ ...record, workload: one.workload, settings }),
    })),
  );
}

/** Why the most similar of the other shards does not complete a request. */
function nearMiss([own]: readonly SavedSuite[], all: readonly SavedSuite[]): string {
  const [nearest] = all
    .filter(({ record: { shard } }) => shard.count > 1 && shard.index !== own.record.shard.index)
    .map((other) => ({ ...other, differences: differencesOf(other.record, own.record) }))
    .filter(({ differences }) => differences.length > 0)
    .sort((a, b) => a.differences.length - b.differences.length);
  return nearest ? `; ${nearest.dir} is a shard of another suite, since ${nearest.differences.join(', and ')}` : '';
}

/** What a request lacks. Only its own runs can meet what it required. */
function gapsIn({ suites, records }: Request, mixed: boolean, all: readonly SavedSuite[]): string[] {
  const saved = suites.map(({ record }) => record);
  const ofSuite = mixed ? ` in the suite ${suites[0].dir}` : '';
  const required = saved.flatMap((suite) => suite.required ?? []);
  const results = resultsOf(records, saved[0].unsupported);
  return [
    ...suites.flatMap(({ dir, record }) => [
      ...(record.complete ? [] : [`${dir} did not run to its end`]),
      ...record.runs.filter((run) => !existsSync(join(dir, run, files.run))).map((run) => `${dir} has lost ${run}`),
    ]),
    ...missingShards(saved).map((shard) => `${shard} is missing${ofSuite}${nearMiss(suites, all)}`),
    ...sentencesOf(unmetRequirements(required, results)).map((unmet) => unmet + ofSuite),
  ];
}

/** Gathers saved runs, such as the shards of a suite, into one batch. */
export async function mergeRuns(
  dirs: readonly string[],
  { judges, expectations, required = [] }: MergeOptions,
): Promise<Omit<Batch, 'dir'>> {
  const { suites, runs: opened } = await openRuns(dirs, judges);
  const labelled = labeller(opened.map(({ record }) => record));
  const runs = opened.map((run) => ({
    ...run,
    record: labelled(expectations ? accept(run.record, expectations) : run.record),
  }));

  const keyOf = (suite?: SavedSuite) => suite && `${suite.record.shard.count} ${suite.record.request}`;
  const requests = [...new Set(suites.map(keyOf))].map((key) => ({
    suites: suites.filter((suite) => keyOf(suite) === key),
    records: runs.filter(({ suite }) => keyOf(suite) === key).map(({ record }) => record),
  }));
  const mixed = requests.length > 1 || runs.some(({ suite }) => !suite);
  const gaps = requests.flatMap((request) => gapsIn(request, mixed, suites));
  const unsupported = requests.flatMap((request) => unsupportedIn(request, mixed));
  const chosen = runs.map(({ record }) => ({ guarantees: record.guarantees.map(({ name }) => name) }));
  // Where runs are missing, so may be the workload that has the guarantee.
  rejectUnknownGuarantees(required, gaps.length > 0 ? judges : [...chosen, ...unsupported]);

  // A new violation ends the search for others. If it is accepted afterwards, that search was never made.
  if (!runs.some(({ record }) => assessRun(record).gate === 'violation')) {
    for (const { dir, record } of suites) {
      if (record.stoppedEarly) gaps.push(`${dir} stopped before its last seed; run it with --expect too`);
    }
    for (const { dir, record } of runs) {
      if (record.shrunkFrom && record.violations.length > 0)
        gaps.push(`${dir} was shrunk to one violation; run it with --expect too`);
    }
  }
  const discarded = suites.reduce((sum, { record }) => sum + (record.discarded ?? 0), 0);
  return { runs, unsupported, gaps, required, discarded, unseen: unseenAmong(runs, expectations ?? []) };
}
