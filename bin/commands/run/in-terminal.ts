import yoctoSpinner from 'yocto-spinner';
import type { History } from '../../../checker/history/history.ts';
import { printable } from '../../../results/render/printable.ts';
import { resultOf } from '../../../results/render/result.ts';
import { renderBatch, renderRun } from '../../../results/render/terminal.ts';
import type { Batch } from '../../../results/store/run-record.ts';
import { execute } from '../../../runner/execute/execute.ts';
import type { ResolvedRun } from '../../../runner/spec/resolve/resolve.ts';
import { isSingle } from '../../../runner/spec/run-spec.ts';
import { exitCode } from '../../exit-code.ts';

/** `npm start` passes on a Ctrl-C that the terminal has already sent. A signal this soon after the first is that one. */
const echoMs = 1000;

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
  // Nobody reads on after `| head`, so further runs would be wasted.
  process.stdout.on('error', () => controller.abort());
  return controller.signal;
}

/** Runs a spec with the user watching, and prints what came of it. */
export async function executeInTerminal(resolved: ResolvedRun, json: boolean): Promise<Batch> {
  const interrupted = interruption();
  const spinner = process.stderr.isTTY ? yoctoSpinner({ handleSignals: false }).start() : undefined;
  let lastHistory!: History;
  const batch = await execute(resolved, {
    interrupted,
    progress(text) {
      if (spinner)
        spinner.text = interrupted.aborted ? 'healing and checking; Ctrl-C again quits at once' : printable(text);
    },
    note(text) {
      spinner?.clear();
      console.error(printable(text));
    },
    finished({ run: made, history }) {
      lastHistory = history;
      if (!json) return;
      spinner?.clear();
      console.log(JSON.stringify(resultOf(made)));
    },
  }).finally(() => spinner?.stop());
  if (!json) console.log(isSingle(resolved.spec) ? renderRun(batch.runs[0], lastHistory) : await renderBatch(batch));
  return batch;
}
