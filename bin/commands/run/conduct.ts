import { existsSync } from 'node:fs';
import yoctoSpinner from 'yocto-spinner';
import type { History } from '../../../checker/history/history.ts';
import { faults } from '../../../nemesis/faults.ts';
import { draftExpectations, readExpectations } from '../../../results/gate/expectations.ts';
import { printable } from '../../../results/render/printable.ts';
import { resultOf } from '../../../results/render/result.ts';
import type { Batch } from '../../../results/store/run-record.ts';
import { renderRun } from '../../../results/render/terminal.ts';
import { count } from '../../../results/render/wording.ts';
import { isSingle, type RunRequest } from '../../../runner/spec/request.ts';
import { run } from '../../../runner/execute/run.ts';
import { workloads } from '../../../runner/catalogue.ts';
import { exitCode } from '../../exit-code.ts';
import { closeGate, renderBatch } from '../../tell.ts';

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
  return controller.signal;
}

/** Runs a request with the user watching, and prints what came of it. */
export async function conduct(request: RunRequest, json: boolean): Promise<Batch> {
  const interrupted = interruption();
  const spinner = process.stderr.isTTY ? yoctoSpinner({ handleSignals: false }).start() : undefined;
  let lastHistory!: History;
  const batch = await run(request, {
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
  if (!json) console.log(isSingle(request) ? renderRun(batch.runs[0], lastHistory) : await renderBatch(batch));
  return batch;
}

/** The command `run`. `draft` is the file that `--write-expect` adds to. Answers the exit code. */
export async function runAndTell(request: RunRequest, json: boolean, draft: string | undefined): Promise<number> {
  // What a file already accepts must not be drafted a second time, and a file about to be drafted need not exist.
  if (draft !== undefined && (request.expect ?? draft) === draft)
    request.expect = existsSync(draft) ? draft : undefined;
  // Any other file is refused before the run, and left as it is.
  if (draft !== undefined && existsSync(draft)) await readExpectations(draft, { workloads, faults });
  const batch = await conduct({ ...request, unshrunk: draft !== undefined }, json);
  const code = await closeGate(batch, { json, expecting: request.expect !== undefined });
  if (draft !== undefined) {
    const added = count(await draftExpectations(draft, batch.runs), 'kind');
    console.error(
      printable(`Added ${added} of violation to ${draft}. Give each its reason, and pass it with --expect.`),
    );
  }
  return code;
}
