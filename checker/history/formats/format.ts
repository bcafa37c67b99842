import { BadHistory, type Event } from '../history.ts';
import { lostBytes } from '../text.ts';
import { canonical } from '../values.ts';

/** In characters: the longest line, or event where one spans several lines. */
export const longestEvent = 16 * 2 ** 20;
/** How deep lists and maps may nest. */
export const deepestNesting = 100;
const mostDigits = 1000;

/** Where a reader puts what it finds. */
export interface Sink {
  add(event: unknown, line: number): void;
  readonly warnings: string[];
  cutShort?: string;
}

/** Reads one format, a piece of text at a time. */
export interface Reader {
  /** The line on which the unread text starts. */
  readonly line: number;
  /** Reads the whole events at the start of `text`, and returns how many characters it is done with. */
  read(text: string, last: boolean): number;
}

/** Lost bytes could make two different values equal. Elsewhere, as in an error's text, they do no harm. */
export function refuseLostBytes(event: unknown, line: number): void {
  const { process, key, value } = Object(event) as Partial<Event>;
  if (!/nemesis/i.test(String(process)) && canonical([process, key, value]).includes(lostBytes)) {
    throw new BadHistory('this event has bytes that are not UTF-8, or their mark U+FFFD; save the file as UTF-8', line);
  }
}

export function tooDeep(line: number): BadHistory {
  return new BadHistory(`lists and maps nest more than ${deepestNesting} deep, which is the limit`, line);
}

export function tooLong(line: number): BadHistory {
  return new BadHistory(`this line or event is longer than ${longestEvent / 2 ** 20} MiB, which is the limit`, line);
}

export function cutOff(line: number): string {
  return `line ${line} is cut off, as after a crash, and was left out`;
}

export function lineBreaks(text: string, from: number, to: number): number {
  let count = 0;
  for (let at = from; at < to; at++) if (text.charCodeAt(at) === 10) count++;
  return count;
}

/** The number that decimal text spells: a `bigint` where it is an integer that a double might round. */
export function exactNumber(text: string, line: number): number | bigint {
  const rounded = Number(text);
  if (Math.abs(rounded) <= Number.MAX_SAFE_INTEGER) return rounded;
  const [, whole, fraction = '', exponent = '0'] = /^([+-]?\d+)(?:\.(\d*))?(?:e(.+))?$/i.exec(text)!;
  if (whole.length + Math.max(fraction.length, Math.abs(Number(exponent))) > mostDigits) {
    throw new BadHistory(`a number has more than ${mostDigits} digits, which is the limit`, line);
  }
  const digits = BigInt(whole + fraction);
  const shift = Number(exponent) - fraction.length;
  const scale = 10n ** BigInt(Math.abs(shift));
  if (shift >= 0) return digits * scale;
  return digits % scale === 0n ? digits / scale : rounded;
}
