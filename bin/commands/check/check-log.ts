// `--model election` takes the history of an election, or a log of who led when. All the logs of one command are one election.
import { judgementOf } from '../../../checker/check.ts';
import { logAdvice } from '../../../checker/guarantees/election/logs/advice.ts';
import { parseColumnNames } from '../../../checker/guarantees/election/logs/columns.ts';
import { drawLog } from '../../../checker/guarantees/election/logs/drawing.ts';
import { LeaderLogReader, type LogFormat } from '../../../checker/guarantees/election/logs/read.ts';
import { zoneNamed } from '../../../checker/guarantees/election/logs/times.ts';
import { judgeLeaderLog } from '../../../checker/guarantees/election/logs/unused-columns.ts';
import { bytesOf } from '../../../checker/history/formats/bytes.ts';
import { textOf } from '../../../checker/history/text.ts';
import type { Judge } from '../../../checker/judgement.ts';
import { defaultSkewMs, logArguments, type CheckFlags } from './check-flags.ts';
import type { CheckedHistory } from './checked-history.ts';

const openingBytes = 2 ** 16;
const largestLogMb = 500;

/** Throws at a `--columns` or a `--zone` that makes no sense. */
function logFormatOf({ columns, zone }: CheckFlags): LogFormat {
  return {
    columns: columns === undefined ? undefined : parseColumnNames(columns),
    zone: zone === undefined ? undefined : zoneNamed(zone),
  };
}

/** A history starts with a call or a fault, and a log has neither. */
const historyStart = /[":]type[\s:"]{0,40}[":]invoke\b|[":]process[\s:"]{0,40}[":]nemesis\b/i;

/** The logs among the files of one command. */
export class ElectionLogs {
  /** How many files were found to be logs, whether or not they could be read. */
  count = 0;
  readonly #format: LogFormat;
  readonly #reader: LeaderLogReader;

  constructor(
    private readonly flags: CheckFlags,
    private readonly several: boolean,
  ) {
    this.#format = logFormatOf(flags);
    this.#reader = new LeaderLogReader(this.#format);
  }

  /** Takes the file if it is a log. If it is a history, returns its bytes, since standard input cannot be read again. */
  async take(path: string, onRow: (rows: number) => void): Promise<AsyncIterable<Uint8Array> | undefined> {
    const [source, chunks] = [bytesOf(path)[Symbol.asyncIterator](), [] as Uint8Array[]];
    let size = 0;
    const readUpTo = async (wanted: number) => {
      for (let next; size < wanted && !(next = await source.next()).done; size += next.value.length)
        chunks.push(Buffer.from(next.value));
    };
    await readUpTo(openingBytes);
    const opening = Buffer.concat(chunks);
    if (historyStart.test(textOf(opening.subarray(0, openingBytes)))) {
      const [flag] = logArguments(this.flags);
      if (flag) throw new Error(`${flag} is for a log of who led when, but this is a history of calls`);
      async function* whole() {
        yield opening;
        yield* { [Symbol.asyncIterator]: () => source };
      }
      return whole();
    }
    this.count++;
    await readUpTo(largestLogMb * 2 ** 20);
    if (size >= largestLogMb * 2 ** 20)
      throw new Error(`this log is larger than ${largestLogMb} MB, which is the limit; split it by key or by time`);
    await this.#reader.add(Buffer.concat(chunks.splice(0)), this.several ? path : undefined, onRow);
    return undefined;
  }

  judge(election: Judge): CheckedHistory {
    const { skew: skewMs = defaultSkewMs, openTerms, report } = this.flags;
    const log = this.#reader.log();
    const started = performance.now();
    const { result, keys } = judgeLeaderLog(log, { skewMs, openTerms, zone: this.#format.zone });
    return {
      history: log.history,
      judgement: judgementOf(result, log.history, performance.now() - started),
      judge: { ...election, advice: logAdvice },
      terms: report === undefined ? undefined : drawLog(keys),
    };
  }
}
