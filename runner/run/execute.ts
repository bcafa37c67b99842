import { rmSync } from 'node:fs';
import { relative } from 'node:path';
import type { RunContext } from '../../cluster/testbed.ts';
import { unseenAmong } from '../../results/gate/expectations.ts';
import { assessRun } from '../../results/gate/gate.ts';
import { Retention } from '../../results/gate/retention.ts';
import { publishBatch, publishRun } from '../../results/publish.ts';
import { createFolder, saveSuite } from '../../results/store/run-folder.ts';
import { type Batch, runFormat } from '../../results/store/run-record.ts';
import { judges } from '../catalogue.ts';
import { replaySearch } from '../search/replay.ts';
import { SeedSearch } from '../search/seeds.ts';
import { shrunk } from '../search/shrunk-run.ts';
import { limits } from '../spec/defaults.ts';
import type { LoadedSpec } from '../spec/load.ts';
import { fingerprintOf, isSingle, type RunSpec } from '../spec/run-spec.ts';
import { redraw, runUntilLanded } from './attempts.ts';
import type { Plan } from './plan.ts';
import type { JudgedRun } from './run-plan.ts';
import { Runner } from './runner.ts';
import { supportOf } from './support.ts';

/** Whoever started the runs, and waits for them. */
export interface Observer extends Omit<RunContext, 'log'> {
  /** A run is judged and saved. */
  finished(this: void, judged: JudgedRun): void;
}

/** The runs of one command, from the first to the report of them all. */
class Execution {
  readonly batch: Batch;
  readonly #spec: RunSpec;
  readonly #observer: Observer;
  readonly #retention = new Retention();
  readonly #startedAt = new Date().toISOString();
  #inconclusiveRuns = 0;
  #seeds: SeedSearch | undefined;

  constructor(spec: RunSpec, observer: Observer) {
    const dir = createFolder(spec.out, `${spec.store.backend}-${spec.suite ? 'suite' : spec.workloads[0].name}`);
    this.batch = { dir, runs: [], unsupported: [], gaps: [], unseen: [], required: spec.require };
    this.#spec = spec;
    this.#observer = observer;
    this.#saveSuite(false);
  }

  async search(runner: Runner, savedPlan: Plan | undefined): Promise<void> {
    const [spec, { dir }] = [this.#spec, this.batch];
    const { groups, ...support } = supportOf(spec, await runner.probeStore());
    Object.assign(this.batch, support);
    const search = savedPlan ? replaySearch(spec, savedPlan, dir) : (this.#seeds = new SeedSearch(spec, groups, dir));
    const planOf = savedPlan ? () => savedPlan : redraw;

    for (let trials = await search.next(), first = true; trials.length > 0; trials = await search.next()) {
      const gap = first ? undefined : this.#reasonToStop();
      if (gap !== undefined) return void this.batch.gaps.push(gap);
      first = false;
      for (const judged of await runUntilLanded(trials, runner, planOf, this.#observer.note)) {
        const smallest = spec.shrink ? await shrunk(judged, runner, this.#observer) : judged;
        search.saw(smallest);
        await this.#add(smallest);
      }
    }
  }

  async finish(): Promise<Batch> {
    const { batch } = this;
    batch.unseen = unseenAmong(batch.runs, this.#spec.expectations);
    if (isSingle(this.#spec)) return batch;
    this.#saveSuite(batch.gaps.length === 0 && !batch.runs.some(({ record }) => record.interrupted));
    await publishBatch(batch, judges);
    return batch;
  }

  #reasonToStop(): string | undefined {
    if (this.#observer.interrupted.aborted) return 'it was interrupted before its last run';
    if (this.#inconclusiveRuns < limits.inconclusiveRuns) return undefined;
    return `it stopped after ${limits.inconclusiveRuns} inconclusive runs`;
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
    const spec = this.#spec;
    const { dir, runs, unsupported, discarded } = this.batch;
    if (isSingle(spec)) return;
    saveSuite(dir, {
      format: runFormat,
      startedAt: this.#startedAt,
      request: fingerprintOf(spec),
      shard: spec.shard ?? { index: 1, count: 1 },
      seed: spec.seeds.first,
      seedGiven: spec.chosen.includes('seed'),
      stoppedEarly: this.#seeds?.stoppedEarly || undefined,
      runs: runs.map((run) => relative(dir, run.dir)),
      discarded,
      required: spec.require,
      unsupported,
      complete,
    });
  }
}

/**
 * Makes, judges and saves the runs of a spec, or replays a saved plan under it. Throws, with a message for the user, if
 * the store or the adapter will not start.
 */
export async function execute(loaded: LoadedSpec, observer: Observer, savedPlan?: Plan): Promise<Batch> {
  const execution = new Execution(loaded.spec, observer);
  const runner = new Runner(loaded, observer, execution.batch.dir);
  try {
    await execution.search(runner, savedPlan);
  } finally {
    await runner.close();
  }
  return execution.finish();
}
