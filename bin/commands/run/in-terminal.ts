import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import yoctoSpinner from 'yocto-spinner';
import { duration } from '../../../checker/history/duration.ts';
import type { History } from '../../../checker/history/history.ts';
import { reserveStandardOutput } from '../../../clients/in-process/reserved-output.ts';
import { printable } from '../../../results/render/printable.ts';
import { resultOf } from '../../../results/render/result.ts';
import { renderBatch, renderRun } from '../../../results/render/terminal.ts';
import type { Batch } from '../../../results/store/run-record.ts';
import { execute, type Observer } from '../../../runner/run/execute.ts';
import type { Plan } from '../../../runner/run/plan.ts';
import type { LoadedSpec } from '../../../runner/spec/load.ts';
import { isSingle, splitsEpisodes } from '../../../runner/spec/run-spec.ts';
import { exitCode } from '../../exit-code.ts';

/** npm and npx pass on a Ctrl-C that the terminal has already sent. A signal this soon after the first is that one. */
const echoMs = 1000;
/** How often a log, which has no spinner, gets a line of progress. */
const progressEveryMs = 30_000;

/** As it exits, Node restores the terminal's modes, and aborts if the terminal is gone. */
function leaveTerminal(): void {
  for (const descriptor of [0, 1, 2]) {
    closeSync(descriptor);
    openSync(devNull, 'r+');
  }
}

/** The first Ctrl-C winds the run down, and a second one ends the process. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  let firstAt = Infinity;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (performance.now() > firstAt + echoMs) process.exit(exitCode(['inconclusive']));
      firstAt = Math.min(firstAt, performance.now());
      controller.abort();
    });
  }
  // A terminal that closes sends this more than once, and nobody is left to be impatient.
  process.on('SIGHUP', () => controller.abort()).once('SIGHUP', () => process.on('exit', leaveTerminal));
  // Nobody reads on after `| head`, so further runs would be wasted.
  process.stdout.on('error', () => controller.abort());
  return controller.signal;
}

/** Loads a spec and runs it with the user watching, and prints what came of it. `savedPlan` makes it a replay. */
export async function runInTerminal(
  loadSpec: (observer: Observer) => Promise<LoadedSpec>,
  json: boolean,
  savedPlan?: Plan,
): Promise<Batch> {
  const interrupted = interruption();
  const spinner = process.stderr.isTTY ? yoctoSpinner({ handleSignals: false }).start() : undefined;
  let lastHistory!: History;
  let shownAt = performance.now();
  const observer: Observer = {
    interrupted,
    progress(text) {
      const shown = interrupted.aborted ? 'healing and checking; Ctrl-C again quits at once' : printable(text);
      if (spinner) return void (spinner.text = shown);
      if (performance.now() < shownAt + progressEveryMs) return;
      shownAt = performance.now();
      console.error(shown);
    },
    note(text) {
      spinner?.clear();
      console.error(printable(text));
    },
    finished({ run, history }) {
      lastHistory = history;
      if (!json) return;
      spinner?.clear();
      console.log(JSON.stringify(resultOf(run)));
    },
  };
  try {
    const loaded = await loadSpec(observer);
    if (json && loaded.spec.clients.some(({ code }) => code.kind !== 'built-in')) reserveStandardOutput();
    const { seeds, store, workloads, shard } = loaded.spec;
    if (splitsEpisodes(loaded.spec)) {
      const expected = duration(1e9 * Math.ceil(workloads[0].durationSeconds / Math.sqrt(shard?.count ?? 1)));
      if (store.host !== 'simulation')
        observer.note(`A run of these episodes takes about ${expected}. Ctrl-C keeps what was found.`);
    } else if (seeds.until === 'no-new-kind') {
      observer.note('Trying seeds until several in a row show no new kind of violation. Ctrl-C keeps what was found.');
    }
    const batch = await execute(loaded, observer, savedPlan);
    spinner?.stop();
    if (!json) console.log(isSingle(loaded.spec) ? renderRun(batch.runs[0], lastHistory) : await renderBatch(batch));
    return batch;
  } finally {
    spinner?.stop();
  }
}
