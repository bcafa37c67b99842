import { getSystemErrorMap } from 'node:util';
import { BadHistory } from '../../../checker/history/history.ts';
import { canonical } from '../../../checker/history/values.ts';
import type { Judge, Judgement } from '../../../checker/judgement.ts';
import { decideCheckGate } from '../../../results/gate/gate.ts';
import { sentencesOf } from '../../../results/gate/reasons.ts';
import { rejectUnknownGuarantees } from '../../../results/gate/required.ts';
import { episodeCounts } from '../../../results/render/result.ts';
import { printable } from '../../../results/render/printable.ts';
import { exitCode } from '../../exit-code.ts';
import { collectGarbage } from '../../garbage.ts';
import { checkFile } from './check-file.ts';
import { checkReportPath, commandFor, initialOf, logArguments, type CheckFlags } from './check-flags.ts';
import { historyAt, judgeNamed, judgeOf } from './check-model.ts';
import type { CheckedHistory } from './checked-history.ts';

/** A file that the user named: its history and its model, or the error that there was in finding those. */
type NamedFile = { file: string } & ({ path: string; judge: Judge } | { error: unknown });

async function locate(file: string, judge: Judge | undefined): Promise<NamedFile> {
  try {
    const path = historyAt(file);
    return { file, path, judge: judge ?? (await judgeOf(path)) };
  } catch (error) {
    return { file, error };
  }
}

/** Throws at whatever is wrong with the flags, before any file is read. */
async function resolveFiles(files: readonly string[], flags: CheckFlags): Promise<NamedFile[]> {
  const judge = flags.model === undefined ? undefined : await judgeNamed(flags.model);
  initialOf(flags);
  if (flags.report !== undefined) checkReportPath(flags.report, files);
  const [logFlag] = logArguments(flags);
  if (logFlag && flags.model !== 'election')
    throw new Error(`${logFlag} is for a log of who led when; give --model election`);

  const named = await Promise.all(files.map((file) => locate(file, judge)));
  const judges = judge ? [judge] : named.flatMap((one) => ('judge' in one ? one.judge : []));
  if (judges.length > 0) rejectUnknownGuarantees(flags.require ?? [], judges);
  return named;
}

function problemOf(error: unknown): { line?: number; message: string } {
  const { message, errno = 0, code } = error as NodeJS.ErrnoException;
  if (code?.startsWith('Z_')) return { message: `the gzip data is damaged (${message})` };
  return {
    line: error instanceof BadHistory ? error.line : undefined,
    message: getSystemErrorMap().get(errno)?.[1] ?? message,
  };
}

function jsonLine(file: string, { history: { warnings }, judgement }: CheckedHistory): string {
  const { verdict, violations, guarantees, findings, reasons, remarks, timings } = judgement;
  const checkMs = Number(judgement.checkMs.toFixed(3));
  const episodes = judgement.episodes && episodeCounts(judgement.episodes);
  return exactJson({
    file,
    verdict,
    checkMs,
    violations,
    guarantees,
    findings,
    reasons,
    warnings,
    remarks,
    timings,
    episodes,
  });
}

/** `JSON.stringify`, which cannot write a key that is a large integer. */
function exactJson(value: unknown): string {
  if (typeof value === 'bigint') return canonical(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(exactJson).join(',')}]`;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return `{${fields.map(([name, field]) => `${JSON.stringify(name)}:${exactJson(field)}`).join(',')}}`;
}

/**
 * Judges each history in turn, and then all logs of leaders as one election. Returns the exit code. A bad file does not
 * keep the histories from being judged.
 */
export async function checkFiles(files: readonly string[], flags: CheckFlags): Promise<number> {
  const { json, report, require: required = [] } = flags;
  const named = await resolveFiles(files, flags);
  const logs =
    flags.model === 'election' ? await (await import('./check-log.ts')).ElectionLogs.of(flags, files) : undefined;
  const terminal = json ? undefined : await import('../../../results/render/terminal.ts');

  const judgements: Judgement[] = [];
  const reported: (CheckedHistory & { file: string; command: string[]; judge: Judge })[] = [];
  const unread: { file: string; problem: string }[] = [];
  function tell(sources: readonly string[], checked: CheckedHistory, judge: Judge): void {
    const { history, judgement } = checked;
    const file = sources.join(' ');
    const text = terminal?.renderCheck(file, history, judgement) ?? jsonLine(file, checked);
    console.log(text.includes('\n') && files.length > sources.length ? `${text}\n` : text);
    if (json)
      for (const warning of history.warnings) console.error(printable(`fencepost: ${file}: warning: ${warning}`));
    // These two would keep every file's history in memory.
    judgements.push({ ...judgement, order: undefined, understood: undefined });
    if (report !== undefined)
      reported.push({ ...checked, file, command: commandFor(sources, flags), judge: checked.judge ?? judge });
  }

  const wholeLogs: string[] = [];
  for (const one of named) {
    const { file } = one;
    // What the search of one file left behind must not count against the next.
    if (one !== named[0] && process.memoryUsage.rss() > (flags.memoryLimit / 2) * 2 ** 20) collectGarbage();
    try {
      if ('error' in one) throw one.error;
      const checked = await checkFile(file, one.path, one.judge, flags, logs);
      if (checked) tell([file], checked, one.judge);
      else wholeLogs.push(file);
    } catch (error) {
      const { line, message } = problemOf(error);
      console.error(`fencepost: ${printable(`${file}${line === undefined ? '' : `:${line}`}: ${message}`)}`);
      unread.push({ file, problem: line === undefined ? message : `line ${line}: ${message}` });
    }
  }
  // A part of an election proves nothing.
  if (logs && wholeLogs.length > 0 && wholeLogs.length === logs.count && unread.length === 0) {
    const election = await judgeNamed('election');
    tell(wholeLogs, logs.judge(election), election);
  }

  const gate = decideCheckGate(judgements, required);
  for (const reason of sentencesOf(gate.reasons))
    console[json ? 'error' : 'log'](`  Inconclusive: ${printable(reason)}`);
  if (report !== undefined) {
    const { writeCheckReport } = await import('../../../results/report/write.ts');
    const { launcher } = await import('../../../runner/spec/launcher.ts');
    await writeCheckReport(
      report,
      reported.map((one) => ({ ...one, launcher: launcher() })),
      { unread, required },
    );
    if (!json) console.log(`\n  Report  ${printable(report)}`);
  }
  return exitCode([unread.length > 0 ? 'could-not-run' : gate.verdict]);
}
