import yoctoSpinner from 'yocto-spinner';
import type { History } from '../../../checker/history/history.ts';
import { printable } from '../../../results/render/printable.ts';
import { resultOf } from '../../../results/render/result.ts';
import { renderBatch, renderRun } from '../../../results/render/terminal.ts';
import type { Batch } from '../../../results/store/run-record.ts';
import { execute } from '../../../runner/run/execute.ts';
import type { Observer } from '../../../runner/run/trial-runner.ts';
import type { RunRequest } from '../../../runner/spec/request.ts';
import { resolve, type SavedInputs } from '../../../runner/spec/resolve/resolve.ts';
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

/** Resolves and runs a request with the user watching, and prints what came of it. `saved` makes it a replay. */
export async function runInTerminal(request: RunRequest, json: boolean, saved?: SavedInputs): Promise<Batch> {
  const interrupted = interruption();
  const spinner = process.stderr.isTTY ? yoctoSpinner({ handleSignals: false }).start() : undefined;
  let lastHistory!: History;
  const observer: Observer = {
    interrupted,
    progress(text) {
      if (spinner)
        spinner.text = interrupted.aborted ? 'healing and checking; Ctrl-C again quits at once' : printable(text);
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
    const resolved = await resolve(request, observer, saved);
    if (resolved.spec.seeds.order === 'until-no-new-kind') {
      observer.note('Trying seeds until several in a row show no new kind of violation. Ctrl-C keeps what was found.');
    }
    const batch = await execute(resolved, observer);
    spinner?.stop();
    if (!json) console.log(isSingle(resolved.spec) ? renderRun(batch.runs[0], lastHistory) : await renderBatch(batch));
    return batch;
  } finally {
    spinner?.stop();
  }
}
