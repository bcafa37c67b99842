import { join } from 'node:path';
import yoctoSpinner from 'yocto-spinner';
import { printable } from '../results/printable.ts';
import { renderRun, renderSuite } from '../results/terminal.ts';
import type { RunRequest } from '../runner/request.ts';
import { type Results, run } from '../runner/run.ts';
import type { SavedRun } from '../results/run-record.ts';
import { exitCode } from './exit-code.ts';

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

function jsonLine({ record, dir }: SavedRun): string {
  const { backend, workload, seed, verdict, reasons, guarantees, operations, faults, nemesis } = record;
  const violations = record.violations.map(({ guarantee, key, anomaly, explanation, operations }) => ({
    guarantee,
    key,
    anomaly,
    explanation,
    operations,
  }));
  const line = { backend, workload, seed, verdict, violations, operations, faults, dir };
  return JSON.stringify({ ...line, nemesis: nemesis.used, guarantees, reasons });
}

function render({ runs, unsupported, dir, complete }: Results, suite: boolean): string {
  if (!suite) return renderRun(runs[0].run, runs[0].history);
  const table = renderSuite(
    runs.map(({ run }) => run),
    unsupported,
  );
  const unfinished = complete ? '' : '  The suite was interrupted before its end.\n';
  return `${table}\n\n${unfinished}  Report  ${printable(join(dir, 'report.html'))}`;
}

/** Runs what was asked with the user watching, and answers the exit code. */
export async function conduct(request: RunRequest, json: boolean): Promise<number> {
  const interrupted = interruption();
  const spinner = process.stderr.isTTY ? yoctoSpinner({ handleSignals: false }).start() : undefined;
  const results = await run(request, {
    interrupted,
    progress(text) {
      if (spinner) spinner.text = interrupted.aborted ? 'healing and checking; Ctrl-C again quits at once' : text;
    },
    finished({ run }) {
      if (!json) return;
      spinner?.clear();
      console.log(jsonLine(run));
    },
  }).finally(() => spinner?.stop());
  if (!json) console.log(render(results, request.workload === undefined));
  const verdicts = results.runs.map(({ run }) => run.record.verdict);
  return exitCode(results.complete ? verdicts : [...verdicts, 'inconclusive']);
}
