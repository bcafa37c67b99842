import { mkdirSync } from 'node:fs';
import { appendLog, setAside } from '../../results/store/run-folder.ts';
import type { RunRecord } from '../../results/store/run-record.ts';
import type { Workload } from '../../workloads/workload.ts';
import { conclude, type JudgedRun } from './conclude.ts';
import { equip } from './recording/equip.ts';
import { malfunctionsOf } from './malfunction.ts';
import { perform } from './perform.ts';
import { drawn, type Plan, plansOf } from './plan.ts';
import type { Assignment } from './recording/run.ts';
import { parseSettings, type RunRequest } from '../spec/request.ts';
import { paceOf, setupOf } from './setup.ts';
import { shrunk } from '../shrink/shrunk-run.ts';
import type { Target } from '../spec/target.ts';
import type { RunContext } from '../../cluster/testbed.ts';
import type { Testbed } from '../../cluster/testbed.ts';
import type { Trial } from './trials.ts';

export interface Observer {
  /** What is going on now, in place of what was. */
  progress(this: void, text: string): void;
  /** Something that the user should still see afterwards. */
  note(this: void, text: string): void;
  /** A run is judged and saved. */
  finished(this: void, judged: JudgedRun): void;
  /** Makes the current run heal, check what it has and clean up, and skips the runs after it. */
  interrupted: AbortSignal;
}

const mostAttempts = 3;

/** A violation is never tried again, since the next attempt might not show it. */
const deservesAnother = ({ verdict, interrupted, nemesis, landed }: RunRecord): boolean =>
  verdict !== 'violation' &&
  !interrupted &&
  (nemesis.requested.some((fault) => !landed[fault]) || (nemesis.used.length > 0 && Object.keys(landed).length === 0));

/** Makes trials on a target, one after the other, and keeps its testbed between them where it can be shared. */
export class Session {
  readonly #target: Target;
  readonly #request: RunRequest;
  readonly #observer: Observer;
  readonly #annotate: (record: RunRecord) => RunRecord;
  readonly #context: RunContext;
  /** Where the servers' output goes now. */
  #logDirs: string[];
  #testbed: Testbed | undefined;

  constructor(
    target: Target,
    request: RunRequest,
    observer: Observer,
    dir: string,
    annotate: (record: RunRecord) => RunRecord,
  ) {
    this.#target = target;
    this.#request = request;
    this.#observer = observer;
    this.#annotate = annotate;
    this.#logDirs = [dir];
    this.#context = {
      ...observer,
      log: (name, text) => this.#logDirs.forEach((logDir) => appendLog(logDir, name, text)),
    };
  }

  /** Those of the workloads for none of whose guarantees the adapter has the methods. */
  async unsupported(workloads: readonly Workload[]): Promise<Workload[]> {
    const connection = await (await this.#testbedFor(this.#request.seed)).connect(0);
    const { store } = equip(connection.store, '', () => 0);
    await connection.close();
    return workloads.filter((workload) => workload.unsupported(store).length === workload.judge.guarantees.length);
  }

  /** Makes and judges the runs of a trial. One whose fault did not land is made again. */
  async make(trial: Trial, dirOf: (workload: Workload) => string, attempt = 1): Promise<JudgedRun[]> {
    const { progress, note, interrupted } = this.#observer;
    const testbed = await this.#testbedFor(trial.seed);
    const assignments = trial.workloads.map((workload) => this.#assign(workload, trial, testbed, dirOf(workload)));
    for (const { setup, dir } of assignments) {
      if (attempt > 1) setup.attempt = attempt;
      mkdirSync(dir, { recursive: true });
    }
    this.#logDirs = assignments.map(({ dir }) => dir);

    const performed = await perform(assignments, trial.faults, testbed, this.#context);
    const cutShort = interrupted.aborted;
    const judged: JudgedRun[] = [];
    const again: Workload[] = [];
    for (const recorded of performed) {
      const { workload, dir, setup } = recorded.assignment;
      progress(`checking ${workload.name}`);
      const one = await conclude(recorded, cutShort, this.#annotate);
      // A malfunction ends a run before its fault can land, and must not be tried away either.
      if (
        attempt === mostAttempts ||
        malfunctionsOf(recorded.connections).length > 0 ||
        !deservesAnother(one.run.record)
      ) {
        judged.push(await this.#shrunk(one, recorded.assignment, trial));
        continue;
      }
      const missed = setup.nemesis.used.filter((fault) => !recorded.landed[fault]).join(', ');
      note(`${workload.name}: ${missed} did not land; attempt ${attempt + 1} of ${mostAttempts} follows`);
      setAside(dir, `attempt-${attempt}`);
      again.push(workload);
    }
    if (again.length === 0) return judged;
    return [...judged, ...(await this.make({ ...trial, workloads: again }, dirOf, attempt + 1))];
  }

  async close(): Promise<void> {
    const testbed = this.#testbed;
    this.#testbed = undefined;
    await testbed?.close();
  }

  async #testbedFor(seed: number): Promise<Testbed> {
    if (!this.#target.shared) await this.close();
    return (this.#testbed ??= await this.#target.open(this.#context, seed));
  }

  /**
   * Only a simulation does the same thing twice, which shrinking relies on. A replay leaves its plan as it is, and so
   * does the suite, whose table must show all that each fault broke.
   */
  async #shrunk(judged: JudgedRun, assignment: Assignment, trial: Trial): Promise<JudgedRun> {
    const { plan: replayed, workload, unshrunk } = this.#request;
    if (assignment.setup.host !== 'simulation' || replayed || workload === undefined || unshrunk) return judged;
    const { progress, interrupted } = this.#observer;
    // Each try runs to its end, since one that was cut short would not repeat.
    const unwatched = { progress: () => progress('shrinking the failure'), interrupted: new AbortController().signal };
    const rerun = async (plan: Plan, dir: string): Promise<JudgedRun> => {
      const testbed = await this.#testbedFor(trial.seed);
      const again = this.#assign(assignment.workload, trial, testbed, dir, plan);
      const [recorded] = await perform([again], trial.faults, testbed, unwatched);
      return conclude(recorded, false, this.#annotate);
    };
    return shrunk(judged, assignment, rerun, interrupted);
  }

  #assign(workload: Workload, trial: Trial, testbed: Testbed, dir: string, given = this.#request.plan): Assignment {
    const options = parseSettings(workload.options, this.#request);
    const setup = setupOf({ ...this.#request, plan: given }, this.#target, testbed, workload, trial);
    const timing = { ...testbed.timing, ttlMs: paceOf(this.#request, testbed, workload).ttlMs };
    const plan =
      given ?? drawn(plansOf(workload, options, trial.faults, setup, timing, this.#request.script), trial.seed);
    return { workload, options, setup, plan, timing, dir };
  }
}
