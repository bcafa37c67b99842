import type { Store } from '../../adapters/contract.ts';
import type { RunContext, Testbed } from '../../cluster/testbed.ts';
import { appendLog } from '../../results/store/run-folder.ts';
import { workloadNamed } from '../catalogue.ts';
import { launcher } from '../spec/launcher.ts';
import type { LoadedSpec } from '../spec/load.ts';
import { isSingle } from '../spec/run-spec.ts';
import { offeredMethods } from './connections.ts';
import { sideBySide } from './perform.ts';
import type { RecordedRun } from './recording/run.ts';
import { type JudgedRun, runPlan, type Trial } from './run-plan.ts';

/** Runs plans on a spec's store. Real servers stay up between runs, and each simulated run gets a fresh store. */
export class Runner {
  readonly #loaded: LoadedSpec;
  readonly #context: RunContext;
  readonly #launcher = launcher();
  /** Where the output of servers and clients goes now. */
  #logDirs: string[];
  #testbed: Testbed | undefined;

  constructor(loaded: LoadedSpec, observer: Omit<RunContext, 'log'>, dir: string) {
    this.#loaded = loaded;
    this.#logDirs = [dir];
    this.#context = {
      ...observer,
      log: (name, text) => this.#logDirs.forEach((logDir) => appendLog(logDir, name, text)),
    };
  }

  /** Starts each kind of client and closes it again. The store shows which methods they all have, and takes no calls. */
  async probeStore(): Promise<Store> {
    const { spec, drivers } = this.#loaded;
    const testbed = await this.#testbedFor(spec.seeds.first);
    const workloads = spec.workloads.map(({ name }) => workloadNamed(name));
    return offeredMethods(testbed, workloads, { drivers, context: this.#context });
  }

  /** Runs trials of one seed side by side. */
  async run(
    trials: readonly Trial[],
    observer: Pick<RunContext, 'progress' | 'interrupted'> = this.#context,
  ): Promise<JudgedRun[]> {
    const testbed = await this.#testbedFor(trials[0].spec.seeds.first);
    this.#logDirs = trials.map(({ dir }) => dir);
    const surroundings = {
      server: testbed.server,
      prefix: testbed.prefix,
      launcher: this.#launcher,
      alone: isSingle(this.#loaded.spec),
    };
    const perform = sideBySide(trials.length, testbed, {
      drivers: this.#loaded.drivers,
      context: { ...this.#context, ...observer },
    });
    // A server may have died or a fault failed to heal, so the next run gets a new cluster.
    const closeAfterErrors = async (recorded: RecordedRun): Promise<RecordedRun> => {
      if (recorded.runErrors.length > 0) await this.close();
      return recorded;
    };
    return Promise.all(
      trials.map((trial) => runPlan(trial, surroundings, (run) => perform(run).then(closeAfterErrors))),
    );
  }

  async close(): Promise<void> {
    const testbed = this.#testbed;
    this.#testbed = undefined;
    await testbed?.close();
  }

  async #testbedFor(seed: number): Promise<Testbed> {
    // What a program has stored under its one lock belongs to the copies of one run.
    const { spec, drivers } = this.#loaded;
    if (spec.store.host === 'simulation' || drivers.some(({ program }) => program?.hasOneLock)) await this.close();
    return (this.#testbed ??= await this.#loaded.open(this.#context, seed));
  }
}
