import { mkdirSync } from 'node:fs';
import type { Store } from '../../adapters/contract.ts';
import type { RunContext, Testbed } from '../../cluster/testbed.ts';
import { neverLanded } from '../../nemesis/choose.ts';
import { appendLog, setAside } from '../../results/store/run-folder.ts';
import type { RunRecord } from '../../results/store/run-record.ts';
import { shrunk } from '../search/shrunk-run.ts';
import { launcher } from '../spec/launcher.ts';
import type { ResolvedRun } from '../spec/resolve/resolve.ts';
import type { ResolvedWorkload } from '../spec/resolve/workload.ts';
import { offeredMethods } from './connections.ts';
import { conclude, type JudgedRun } from './conclude.ts';
import { malfunctionsOf } from './malfunction.ts';
import { perform } from './perform.ts';
import { drawn, forAttempt, type Plan, plansOf } from './plan.ts';
import type { PlannedRun } from './recording/run.ts';
import { setupOf } from './setup.ts';
import type { Trial } from '../search/trials.ts';

/** Whoever started the runs, and waits for them. */
export interface Observer extends Omit<RunContext, 'log'> {
  /** A run is judged and saved. */
  finished(this: void, judged: JudgedRun): void;
}

const mostAttempts = 3;

/** A violation is never tried again, since the next attempt might not show it. */
const deservesAnotherAttempt = ({ verdict, interrupted, nemesis, landed }: RunRecord): boolean =>
  verdict !== 'violation' &&
  !interrupted &&
  (neverLanded(nemesis.requested, landed).length > 0 ||
    (nemesis.used.length > 0 && neverLanded(nemesis.used, landed).length === nemesis.used.length));

/** Runs trials one after the other. Real servers stay up between them, and each simulated run gets a fresh store. */
export class TrialRunner {
  readonly #resolved: ResolvedRun;
  readonly #annotate: (record: RunRecord) => RunRecord;
  readonly #context: RunContext;
  readonly #launcher = launcher();
  /** Where the servers' output goes now. */
  #logDirs: string[];
  #testbed: Testbed | undefined;

  constructor(resolved: ResolvedRun, observer: Observer, dir: string, annotate: (record: RunRecord) => RunRecord) {
    this.#resolved = resolved;
    this.#annotate = annotate;
    this.#logDirs = [dir];
    this.#context = {
      ...observer,
      log: (name, text) => this.#logDirs.forEach((logDir) => appendLog(logDir, name, text)),
    };
  }

  /** Starts one client and closes it again. Its store shows which methods the adapter has, and takes no calls. */
  async probeStore(): Promise<Store> {
    const { spec, workloads } = this.#resolved;
    const testbed = await this.#testbedFor(spec.seeds.first);
    // Our own elector needs nothing that a built-in backend lacks.
    const asked = workloads.map(({ definition }) => definition).filter(({ elector }) => spec.adapter || !elector);
    return asked.length > 0 ? offeredMethods(testbed, asked) : {};
  }

  /** Makes and judges a run of each of `workloads`. One whose fault did not land is made again. */
  async run(
    trial: Trial,
    workloads: readonly ResolvedWorkload[],
    dirOf: (workload: ResolvedWorkload) => string,
    attempt = 1,
  ): Promise<JudgedRun[]> {
    if (workloads.length === 0) return [];
    const { progress, note, interrupted } = this.#context;
    const testbed = await this.#testbedFor(trial.seed);
    const plannedRuns = workloads.map((workload) => this.#plan(workload, trial, testbed, dirOf(workload)));
    for (const planned of plannedRuns) {
      if (attempt > 1) planned.setup.attempt = attempt;
      if (!this.#resolved.plan) planned.plan = forAttempt(planned.plan, attempt);
      mkdirSync(planned.dir, { recursive: true });
    }
    this.#logDirs = plannedRuns.map(({ dir }) => dir);

    const performed = await perform(plannedRuns, trial.round.faults, testbed, this.#context);
    const cutShort = interrupted.aborted;
    const judged: JudgedRun[] = [];
    const again: ResolvedWorkload[] = [];
    for (const [position, recorded] of performed.entries()) {
      const { dir, setup } = recorded.planned;
      progress(`checking ${setup.workload}`);
      const one = await conclude(recorded, cutShort, this.#annotate);
      // A malfunction ends a run before its fault can land, and another attempt must not hide it.
      const final = attempt === mostAttempts || malfunctionsOf(recorded.connections).length > 0;
      if (final || !deservesAnotherAttempt(one.run.record)) {
        const { shrink } = this.#resolved.spec;
        judged.push(shrink ? await this.#shrunk(one, recorded.planned, workloads[position], trial) : one);
        continue;
      }
      const missed = neverLanded(setup.nemesis.used, recorded.landed).join(', ');
      note(`${setup.workload}: ${missed} did not land; attempt ${attempt + 1} of ${mostAttempts} follows`);
      setAside(dir, `attempt-${attempt}`);
      again.push(workloads[position]);
    }
    // A server may have died or a fault failed to heal, so the next run gets a new cluster.
    if (performed.some(({ runErrors }) => runErrors.length > 0)) await this.close();
    return [...judged, ...(await this.run(trial, again, dirOf, attempt + 1))];
  }

  async close(): Promise<void> {
    const testbed = this.#testbed;
    this.#testbed = undefined;
    await testbed?.close();
  }

  async #testbedFor(seed: number): Promise<Testbed> {
    if (this.#resolved.spec.store.host === 'simulation') await this.close();
    return (this.#testbed ??= await this.#resolved.open(this.#context, seed));
  }

  #shrunk(judged: JudgedRun, planned: PlannedRun, workload: ResolvedWorkload, trial: Trial): Promise<JudgedRun> {
    const { progress, interrupted } = this.#context;
    // Each try runs to its end, since one that was cut short would not repeat.
    const unwatched = { progress: () => progress('shrinking the failure'), interrupted: new AbortController().signal };
    const rerun = async (plan: Plan, dir: string): Promise<JudgedRun> => {
      const testbed = await this.#testbedFor(trial.seed);
      const again = this.#plan(workload, trial, testbed, dir, plan);
      const [recorded] = await perform([again], trial.round.faults, testbed, unwatched);
      return conclude(recorded, false, this.#annotate);
    };
    return shrunk(judged, planned, rerun, interrupted);
  }

  #plan(
    workload: ResolvedWorkload,
    trial: Trial,
    testbed: Testbed,
    dir: string,
    given = this.#resolved.plan,
  ): PlannedRun {
    const { spec } = this.#resolved;
    const { options, ttlMs } = workload.spec;
    const setup = setupOf(spec, workload, trial.seed, testbed, given, this.#launcher);
    const expectations = this.#resolved.expectations.filter((entry) => entry.workload === setup.workload);
    if (expectations.length > 0) setup.expectations = expectations;
    const timing = { ...spec.store.timing, ttlMs };
    const plans = () => plansOf(workload.definition, options, trial.round.faults, setup, timing, spec.scenario?.faults);
    return { workload: workload.definition, options, setup, plan: given ?? drawn(plans(), trial.seed), timing, dir };
  }
}
