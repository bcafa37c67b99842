// `--model election` takes the history of an election, or a log of who led when. All the logs of one command are one election.
import { basename, dirname, normalize } from 'node:path';
import { judgementOf } from '../../../checker/check.ts';
import { logAdvice } from '../../../checker/guarantees/election/logs/advice.ts';
import { parseColumnNames } from '../../../checker/guarantees/election/logs/columns.ts';
import { drawLog } from '../../../checker/guarantees/election/logs/drawing.ts';
import { compilePattern, patternNames } from '../../../checker/guarantees/election/logs/lines/patterns.ts';
import { LeaderLogReader, opened } from '../../../checker/guarantees/election/logs/read.ts';
import type { LogFormat } from '../../../checker/guarantees/election/logs/reading.ts';
import { zoneNamed } from '../../../checker/guarantees/election/logs/times.ts';
import { judgeLeaderLog } from '../../../checker/guarantees/election/logs/unused-columns.ts';
import { bytesOf } from '../../../checker/history/formats/bytes.ts';
import type { Judge } from '../../../checker/judgement.ts';
import { defaultSkewMs, logArguments, type CheckFlags } from './check-flags.ts';
import type { CheckedHistory } from './checked-history.ts';

/** A flag takes the place of the same pattern in the program file. */
async function patternsOf(flags: CheckFlags): Promise<Pick<LogFormat, 'patterns' | 'leaseMs'>> {
  const { program: path } = flags;
  const program =
    path === undefined ? undefined : await (await import('../../../runner/spec/resolve/program.ts')).readProgram(path);
  for (const name of patternNames) {
    try {
      if (flags[name] !== undefined) compilePattern(flags[name]);
    } catch (error) {
      throw new Error(`invalid --${name}: ${(error as Error).message}`);
    }
  }
  const [won, lost, work] = patternNames.map((name) => flags[name] ?? program?.[name]);
  if (lost !== undefined && won === undefined)
    throw new Error('--lost ends the term that --won begins, so give --won too');
  return { patterns: (won ?? work) === undefined ? undefined : { won, lost, work }, leaseMs: program?.['ttl-ms'] };
}

/** A history starts with a call or a fault, and a log has neither. */
const historyStart = /[":]type[\s:"]{0,40}[":]invoke\b|[":]process[\s:"]{0,40}[":]nemesis\b/i;

/** The logs among the files of one command. */
export class ElectionLogs {
  /** How many files were found to be logs, whether or not they could be read. */
  count = 0;
  readonly #reader: LeaderLogReader;
  /** A file's name may be a node's, so it goes without its folder if that is clear. */
  readonly #nameOf: (path: string) => string;

  /** Throws at a flag that makes no sense. */
  static async of(flags: CheckFlags, files: readonly string[]): Promise<ElectionLogs> {
    const { columns, zone } = flags;
    return new ElectionLogs(flags, files, {
      columns: columns === undefined ? undefined : parseColumnNames(columns),
      zone: zone === undefined ? undefined : zoneNamed(zone),
      ...(await patternsOf(flags)),
      now: Date.now(),
    });
  }

  private constructor(
    private readonly flags: CheckFlags,
    files: readonly string[],
    private readonly format: LogFormat,
  ) {
    this.#reader = new LeaderLogReader(format, files.length > 1);
    this.#nameOf = new Set(files.map((file) => dirname(file))).size === 1 ? basename : normalize;
  }

  /** Takes the file if it is a log. If it is a history, returns its bytes, since standard input cannot be read again. */
  async take(path: string, onRow: (rows: number) => void): Promise<AsyncIterable<Uint8Array> | undefined> {
    const file = await opened(this.#nameOf(path), bytesOf(path));
    if (!this.format.patterns && historyStart.test(file.opening)) {
      const [flag] = logArguments(this.flags);
      if (flag) throw new Error(`${flag} is for a log of who led when, but this is a history of calls`);
      return file.pieces;
    }
    this.count++;
    await this.#reader.add(file, onRow);
    return undefined;
  }

  /** Throws at logs that do not fit together. */
  judge(election: Judge): CheckedHistory {
    const { skew: skewMs = defaultSkewMs, openTerms, permits, report } = this.flags;
    const log = this.#reader.log();
    const started = performance.now();
    const judged = judgeLeaderLog(log, { skewMs, openTerms, permits, zone: this.format.zone });
    return {
      history: log.history,
      judgement: judgementOf(judged.result, log.history, performance.now() - started),
      judge: { ...election, advice: logAdvice },
      terms: report === undefined ? undefined : drawLog(judged, permits),
    };
  }
}
