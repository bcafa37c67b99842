import type { LineReader } from './program.ts';

const quarterHourMs = 15 * 60_000;

/** By how much at least a line that arrives now is older than that, by its own timestamp. */
export function latenessOf(line: string, reader: Pick<LineReader, 'timeOf'>, startedAt: number, now: number): number {
  const time = reader.timeOf(line, now);
  if (!time) return 0;
  const ageMs = now - time.ms - time.stepMs;
  const lateMs = time.zoned ? ageMs : ageMs - quarterHourMs * Math.round(ageMs / quarterHourMs);
  // A time from before its process began is something that the line speaks of.
  return lateMs > 0 && lateMs <= now - startedAt ? lateMs : 0;
}
