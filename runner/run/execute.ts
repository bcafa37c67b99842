import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { compareWithOwnAdapter, readConformance } from '../../results/gate/conformance.ts';
import { accept, unseenAmong } from '../../results/gate/expectations.ts';
import { assessRun } from '../../results/gate/gate.ts';
import { Retention } from '../../results/gate/retention.ts';
import { publishBatch, publishRun } from '../../results/publish.ts';
import { createFolder, saveSuite } from '../../results/store/run-folder.ts';
import { type Batch, runFormat } from '../../results/store/run-record.ts';
import { judges } from '../catalogue.ts';
import { limits } from '../spec/defaults.ts';
import type { ResolvedRun } from '../spec/resolve/resolve.ts';
import type { ResolvedWorkload } from '../spec/resolve/workload.ts';
import { fingerprintOf, isSingle } from '../spec/run-spec.ts';
import type { JudgedRun } from './conclude.ts';
import { seedSearch } from '../search/seed-search.ts';
import { supportOf } from './support.ts';
import { type Observer, TrialRunner } from './trial-runner.ts';
import { type Trial, trialsOf } from '../search/trials.ts';

/** The runs of one command, from the first trial to the report of them all. */
class Execution {
  readonly batch: Batch;
  readonly #resolved: ResolvedRun;
  readonly #observer: Observer;
  readonly #retention = new Retention();
  readonly #startedAt = new Date().toISOString();
  #inconclusiveRuns = 0;
  #stoppedEarly: true | undefined;

  constructor(resolved: ResolvedRun, observer: Observer) {
    const { spec } = resolved;
    const dir = createFolder(spec.out, `${spec.store.backend}-${spec.suite ? 'suite' : spec.workloads[0].name}`);
    this.batch = { dir, runs: [], unsupported: [], gaps: [], unseen: [], required: spec.require };
    this.#resolved = resolved;
    this.#observer = observer;
    this.#saveSuite(false);
  }

  async runTrials(runner: TrialRunner): Promise<void> {
    const { rounds, unsupported, gaps } = supportOf(this.#resolved, await runner.probeStore());
    Object.assign(this.batch, { unsupported, gaps });
    const search = seedSearch(this.#resolved.spec.seeds);
    let started = false;
    for (const trial of trialsOf({ ...this.#resolved, rounds })) {
      if (!search.wants(trial)) {
        if (this.#resolved.spec.seeds.order !== 'until-violation') continue;
        this.#stoppedEarly = true;
        return;
      }
      const gap = started ? this.#reasonToStop() : undefined;
      if (gap !== undefined) return void this.batch.gaps.push(gap);
      started = true;
      for (const judged of await runner.run(trial, trial.round.workloads, (workload) =>
        this.#folderOf(workload, trial),
      )) {
        search.saw(trial, judged.run.record);
        await this.#add(judged);
      }
    }
  }

  async finish(): Promise<Batch> {
    const { batch } = this;
    const { spec, expectations } = this.#resolved;
    batch.unseen = unseenAmong(batch.runs, expectations);
    if (isSingle(spec)) return batch;
    this.#saveSuite(batch.gaps.length === 0 && !batch.runs.some(({ record }) => record.interrupted));
    await publishBatch(batch, judges);
    return batch;
  }

  #reasonToStop(): string | undefined {
    if (this.#observer.interrupted.aborted) return 'it was interrupted before its last run';
    if (this.#inconclusiveRuns < limits.inconclusiveRuns) return undefined;
    return `it stopped after ${limits.inconclusiveRuns} inconclusive runs`;
  }

  #folderOf({ spec: { name } }: ResolvedWorkload, { round, seedIndex }: Trial): string {
    const { spec } = this.#resolved;
    if (isSingle(spec)) return this.batch.dir;
    const fault = spec.suite ? [round.faults[0] ?? 'none'] : [];
    return join(this.batch.dir, [name, ...fault, ...(spec.seeds.count > 1 ? [seedIndex + 1] : [])].join('-'));
  }

  async #add(judged: JudgedRun): Promise<void> {
    const { dir, record } = judged.run;
    if (assessRun(record).gate === 'inconclusive') this.#inconclusiveRuns++;
    if (this.#retention.keeps(record)) {
      await publishRun(judged.run, judged.history, judges);
      // The order of a pass would keep its whole history in memory.
      this.batch.runs.push({ dir, record: { ...record, order: undefined } });
    } else {
      rmSync(dir, { recursive: true });
      this.batch.discarded = (this.batch.discarded ?? 0) + 1;
    }
    this.#observer.finished(judged);
  }

  #saveSuite(complete: boolean): void {
    const { spec } = this.#resolved;
    const { dir, runs, unsupported, discarded } = this.batch;
    if (isSingle(spec)) return;
    saveSuite(dir, {
      format: runFormat,
      startedAt: this.#startedAt,
      request: fingerprintOf(spec),
      shard: spec.shard ?? { index: 1, count: 1 },
      stoppedEarly: this.#stoppedEarly,
      runs: runs.map((run) => relative(dir, run.dir)),
      discarded,
      required: spec.require,
      unsupported,
      complete,
    });
  }
}

/** Makes, judges and saves the runs of a spec. Throws, with a message for the user, if the store or the adapter will not start. */
export async function execute(resolved: ResolvedRun, observer: Observer): Promise<Batch> {
  const conformance = resolved.spec.adapter ? await readConformance() : [];
  const execution = new Execution(resolved, observer);
  const runner = new TrialRunner(resolved, observer, execution.batch.dir, (record) =>
    accept(compareWithOwnAdapter(record, conformance), resolved.expectations),
  );
  try {
    await execution.runTrials(runner);
  } finally {
    await runner.close();
  }
  return execution.finish();
}
