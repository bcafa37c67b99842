import { join, relative } from 'node:path';
import { faults } from '../../nemesis/faults.ts';
import { compareWithOwnAdapter, readConformance } from '../../results/gate/conformance.ts';
import { accept, readExpectations, unseenAmong } from '../../results/gate/expectations.ts';
import { gateOf } from '../../results/gate/gate.ts';
import { publishBatch, publishRun } from '../../results/publish.ts';
import { createFolder, saveSuite } from '../../results/store/run-folder.ts';
import { type Batch, runFormat, type SavedRun } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';
import { suite } from '../../workloads/workloads.ts';
import { workloads } from '../catalogue.ts';
import { isSingle, named, parseSettings, rejectUnknownSettings, type RunRequest } from '../spec/request.ts';
import { withScenario } from '../spec/scenario.ts';
import { type Observer, Session } from './session.ts';
import { type Target, targetOf, withStoreFlaws } from '../spec/target.ts';
import { type Trial, trialsOf } from './trials.ts';

export const chosenWorkloads = (name: string | undefined): readonly Workload[] =>
  name === undefined ? suite : [named('workload', workloads, name)];

/** Runs one workload or the suite. Throws, with a message for the user, if it cannot. */
export async function run(asked: RunRequest, observer: Observer): Promise<Batch> {
  const scripted = await withScenario(asked);
  const chosen = chosenWorkloads(scripted.workload);
  const request = withStoreFlaws(scripted, chosen[0]);
  return runOn(await targetOf(request), chosen, request, observer);
}

function folderName({ name }: Workload, { faults, lap }: Trial, { workload, runs = 1 }: RunRequest): string {
  const cell = workload === undefined ? [name, faults[0]?.name ?? 'none'] : [name];
  return [...cell, ...(runs > 1 ? [lap + 1] : [])].join('-');
}

/** What the shards of one suite agree on. Each may have a seed and servers of its own. */
function gist({ backend }: Target, request: RunRequest): string {
  const { adapter, adapterCommand, scenario, workload, bug, nemesis, settings, nodes, clients, durationSeconds, runs } =
    request;
  return JSON.stringify({
    backend,
    adapter,
    adapterCommand,
    scenario,
    workload,
    bug,
    nemesis,
    settings,
    nodes,
    clients,
    durationSeconds,
    runs,
  });
}

/** `run`, once the names in the request are resolved. */
export async function runOn(
  target: Target,
  chosen: readonly Workload[],
  request: RunRequest,
  observer: Observer,
): Promise<Batch> {
  // Everything that the user typed is checked before anything is started.
  rejectUnknownSettings([target.options, ...chosen.map(({ options }) => options)], request);
  for (const { options } of chosen) parseSettings(options, request);
  const trials = trialsOf(request, target, chosen);
  const expectations =
    request.expect === undefined ? [] : await readExpectations(request.expect, { workloads, faults });
  const conformance = (request.adapter ?? request.adapterCommand) === undefined ? [] : await readConformance();

  const single = isSingle(request);
  const dir = createFolder(request.out, `${target.backend}-${request.workload ?? 'suite'}`);
  const batch: Batch = { dir, runs: [], unsupported: [], gaps: [], unseen: [] };
  const startedAt = new Date().toISOString();
  let stoppedEarly: true | undefined;
  function saveProgress(complete: boolean): void {
    const { unsupported, runs } = batch;
    const { shard = { index: 1, count: 1 } } = request;
    const about = { format: runFormat, startedAt, request: gist(target, request), shard, stoppedEarly } as const;
    if (!single) saveSuite(dir, { ...about, runs: runs.map((made) => relative(dir, made.dir)), unsupported, complete });
  }

  const session = new Session(target, request, observer, dir, (record) =>
    accept(compareWithOwnAdapter(record, conformance), expectations),
  );
  try {
    saveProgress(false);
    const lacking = await session.unsupported(chosen);
    if (lacking.length === chosen.length) {
      throw new Error(
        `the adapter lacks the methods for ${request.workload ?? 'every workload'}; see docs/adapters.md`,
      );
    }
    batch.unsupported = lacking.map(({ name, judge }) => ({ workload: name, guarantees: judge.guarantees }));

    let lastLap = Infinity;
    for (const trial of trials) {
      if (trial.lap > lastLap) {
        stoppedEarly = true;
        break;
      }
      if (observer.interrupted.aborted && trial !== trials[0]) {
        batch.gaps.push('it was interrupted before its last run');
        break;
      }
      const able = { ...trial, workloads: trial.workloads.filter((workload) => !lacking.includes(workload)) };
      const dirOf = (workload: Workload): string => (single ? dir : join(dir, folderName(workload, trial, request)));
      if (able.workloads.length === 0 && request.nemesis?.length && trial.faults.length > 0 && trial.lap === 0) {
        batch.gaps.push(
          `the fault ${trial.faults[0].name} never landed: the adapter supports no workload that meets faults`,
        );
      }
      for (const judged of able.workloads.length > 0 ? await session.make(able, dirOf) : []) {
        await publishRun(judged.run, judged.history);
        observer.finished(judged);
        batch.runs.push(withoutHistory(judged.run));
        // A replay counts how often the violation comes back, so it goes on.
        if (gateOf(judged.run.record) === 'violation' && !request.plan) lastLap = trial.lap;
      }
    }
  } finally {
    await session.close();
  }

  if (!single && batch.gaps.length === 0 && batch.runs.some(({ record }) => record.interrupted)) {
    batch.gaps.push('it was interrupted during its last run');
  }
  saveProgress(batch.gaps.length === 0);
  batch.unseen = unseenAmong(batch.runs, expectations);
  if (!single) await publishBatch(batch);
  return batch;
}

/** The order of a pass keeps its whole history alive, which thousands of runs cannot afford. */
const withoutHistory = ({ dir, record }: SavedRun): SavedRun => ({ dir, record: { ...record, order: undefined } });
