// `--model election` takes the history of an election, or a log of who led when. This file tells which a file is.
import { judgementOf } from '../../../checker/check.ts';
import { logAdvice } from '../../../checker/guarantees/election/logs/advice.ts';
import { parseColumnNames } from '../../../checker/guarantees/election/logs/columns.ts';
import { drawLog } from '../../../checker/guarantees/election/logs/drawing.ts';
import { judgeLeaderLog } from '../../../checker/guarantees/election/logs/judge.ts';
import { readLeaderLog, type LogFormat } from '../../../checker/guarantees/election/logs/read.ts';
import { zoneNamed } from '../../../checker/guarantees/election/logs/times.ts';
import type { DrawnKey } from '../../../checker/guarantees/election/terms/drawing.ts';
import type { History } from '../../../checker/history/history.ts';
import { bytesOf } from '../../../checker/history/formats/bytes.ts';
import type { Judge, Judgement } from '../../../checker/judgement.ts';
import { defaultSkewMs, logArguments, type CheckFlags } from './check-flags.ts';

const openingBytes = 2 ** 16;
const largestLogMb = 512;

/** Throws at a `--columns` or a `--zone` that makes no sense. */
export function logFormatOf({ columns, zone }: CheckFlags): LogFormat {
  return {
    columns: columns === undefined ? undefined : parseColumnNames(columns),
    zone: zone === undefined ? undefined : zoneNamed(zone),
  };
}

/** A history starts with a call or a fault, and a log has neither. */
function isHistory(bytes: Buffer): boolean {
  const opening = bytes.toString('utf8', 0, openingBytes);
  return opening.trim() === '' || /[":]type"?\s*:?\s*[":]+invoke\b|[":]process"?\s*:?\s*[":]+nemesis\b/i.test(opening);
}

/** Judges the file if it is a log. If it is a history, answers its bytes, since standard input cannot be read again. */
export async function checkIfLog(
  path: string,
  election: Judge,
  flags: CheckFlags,
  onProgress: (rows: number) => void,
): Promise<
  { history: History; judgement: Judgement; judge: Judge; terms?: DrawnKey[] } | { bytes: AsyncIterable<Uint8Array> }
> {
  const [source, chunks] = [bytesOf(path)[Symbol.asyncIterator](), [] as Uint8Array[]];
  let size = 0;
  const readUpTo = async (wanted: number) => {
    for (let next; size < wanted && !(next = await source.next()).done; size += next.value.length)
      chunks.push(Buffer.from(next.value));
    return Buffer.concat(chunks);
  };
  const opening = await readUpTo(openingBytes);
  if (isHistory(opening)) {
    const [flag] = logArguments(flags);
    if (flag) throw new Error(`${flag} is for a log of who led when, but this is a history of calls`);
    async function* whole() {
      yield opening;
      yield* { [Symbol.asyncIterator]: () => source };
    }
    return { bytes: whole() };
  }
  const bytes = await readUpTo(largestLogMb * 2 ** 20);
  chunks.length = 0;
  if (size >= largestLogMb * 2 ** 20)
    throw new Error(`this log is larger than ${largestLogMb} MB, which is the limit; split it by key or by time`);
  const format = logFormatOf(flags);
  const log = await readLeaderLog(bytes, format, onProgress);
  const rules = { skewMs: flags.skew ?? defaultSkewMs, openTerms: flags.openTerms, zone: format.zone };
  const started = performance.now();
  const { result, keys } = judgeLeaderLog(log, rules);
  return {
    history: log.history,
    judgement: judgementOf(result, performance.now() - started),
    judge: { ...election, advice: logAdvice },
    terms: flags.report === undefined ? undefined : drawLog(keys),
  };
}
