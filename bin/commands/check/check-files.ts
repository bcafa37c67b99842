import { existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { check } from '../../../checker/check.ts';
import { parseJson } from '../../../checker/history/formats/json.ts';
import { BadHistory, type History, type Value } from '../../../checker/history/history.ts';
import type { Judge, Judgement } from '../../../checker/judgement.ts';
import { readHistory } from '../../../checker/history/read.ts';
import { checkMemory, LimitReached } from '../../../checker/linearizability/search/budget.ts';
import { canonical } from '../../../checker/history/values.ts';
import { printable } from '../../../results/render/printable.ts';
import { historyAt, judgeNamed, judgeOf } from './check-model.ts';
import { ProgressLine } from './check-progress.ts';
import { exitCode, type Ending } from '../../exit-code.ts';

export interface CheckFlags {
  model?: string;
  initial?: string;
  timeLimit: number;
  memoryLimit: number;
  report?: string;
  json?: boolean;
}

interface Checked {
  file: string;
  history: History;
  judgement: Judgement;
  command?: string[];
}

/** A history shorter than this is not what fills the memory, and the search can say more about what does. */
const operationsBetweenLooks = 10_000;

function initialOf({ initial }: CheckFlags): Value | undefined {
  try {
    return initial === undefined ? undefined : parseJson(initial);
  } catch {
    throw new Error(`--initial must be JSON, such as 0, null or '"text"', but it is ${initial}`);
  }
}

/** Finds out before the work that the report has a place, and that the place is not a history's. */
function checkReportPath(report: string, files: readonly string[]): void {
  if (!existsSync(dirname(report))) throw new Error(`the folder of the report ${report} does not exist`);
  if (!existsSync(report)) return;
  if (statSync(report).isDirectory()) throw new Error(`--report must name a file, but ${report} is a folder`);
  if (files.includes(report) || !/\.html?$/i.test(report)) {
    throw new Error(`--report would overwrite ${report}; name a new file or an .html one`);
  }
}

/** What the search of one file left behind must not count against the next. */
function tidyMemory(limitMb: number): void {
  if (process.memoryUsage.rss() < (limitMb / 2) * 2 ** 20) return;
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

async function checkFile(file: string, judge: Judge | undefined, flags: CheckFlags): Promise<Checked> {
  const path = historyAt(file);
  judge ??= judgeOf(path);
  const progress = new ProgressLine(file);
  let watched = 0;
  try {
    const history = await readHistory(path, (operations) => {
      progress.reading(operations);
      if (operations < watched + operationsBetweenLooks) return;
      watched = operations;
      checkMemory(flags.memoryLimit);
    });
    const judgement = await check(history, judge, {
      initial: initialOf(flags),
      timeLimitMs: flags.timeLimit * 1000,
      memoryLimitMb: flags.memoryLimit,
      onProgress: (state) => progress.judging(state),
    });
    return { file, history: judgement.understood?.() ?? history, judgement };
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
    const reason = `reached ${error.message} while reading the history, which is too long for it`;
    const guarantees = judge.guarantees.map((name) => ({ name, status: 'inconclusive' as const, reason }));
    return {
      file,
      history: { operations: [], marks: [], warnings: [] },
      judgement: { verdict: 'inconclusive', guarantees, violations: [], findings: [], reasons: [reason], checkMs: 0 },
    };
  } finally {
    progress.clear();
  }
}

/** The arguments that judge this file again. */
function commandFor(file: string, { model, initial }: CheckFlags): string[] {
  return ['check', file, ...(model ? ['--model', model] : []), ...(initial ? ['--initial', initial] : [])];
}

function complaint(file: string, error: unknown): string {
  const { message, errno = 0 } = error as NodeJS.ErrnoException;
  const line = error instanceof BadHistory && error.line !== undefined ? `:${error.line}` : '';
  return `fencepost: ${printable(`${file}${line}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`)}`;
}

function jsonLine({ file, history: { warnings }, judgement }: Checked): string {
  const { verdict, checkMs, violations, guarantees, findings, reasons } = judgement;
  const line = {
    file,
    verdict,
    checkMs: Number(checkMs.toFixed(3)),
    violations,
    guarantees,
    findings,
    reasons,
    warnings,
  };
  return exactJson(line);
}

/** `JSON.stringify`, which cannot write a key that is a large integer. */
function exactJson(value: unknown): string {
  if (typeof value === 'bigint') return canonical(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(exactJson).join(',')}]`;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([name, field]) => `${JSON.stringify(name)}:${exactJson(field)}`).join(',')}}`;
}

/** Judges each file in turn, and returns the exit code. A bad file does not keep the others from being judged. */
export async function checkFiles(files: readonly string[], flags: CheckFlags): Promise<number> {
  const judge = flags.model === undefined ? undefined : await judgeNamed(flags.model);
  initialOf(flags);
  if (flags.report !== undefined) checkReportPath(flags.report, files);
  const terminal = flags.json ? undefined : await import('../../../results/render/terminal.ts');

  const endings: Ending[] = [];
  const reported: Checked[] = [];
  for (const file of files) {
    if (endings.length > 0) tidyMemory(flags.memoryLimit);
    let checked;
    try {
      checked = await checkFile(file, judge, flags);
    } catch (error) {
      console.error(complaint(file, error));
      endings.push('could-not-run');
      continue;
    }
    const { history, judgement } = checked;
    const text = terminal?.renderCheck(file, history, judgement) ?? jsonLine(checked);
    console.log(text.includes('\n') && files.length > 1 ? `${text}\n` : text);
    if (flags.json)
      for (const warning of history.warnings) console.error(printable(`fencepost: ${file}: warning: ${warning}`));
    endings.push(judgement.verdict);
    if (flags.report !== undefined) reported.push({ ...checked, command: commandFor(file, flags) });
  }

  if (flags.report !== undefined && reported.length > 0) {
    const { writeCheckReport } = await import('../../../results/report/write.ts');
    await writeCheckReport(flags.report, reported);
    if (!flags.json) console.log(`\n  Report  ${printable(flags.report)}`);
  }
  return exitCode(endings);
}
