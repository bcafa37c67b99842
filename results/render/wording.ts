import { count, number, plural } from '../../checker/history/counting.ts';
import { duration as roughDuration } from '../../checker/history/duration.ts';
import type { GuaranteeResult, Judgement, Verdict } from '../../checker/judgement.ts';
import { printable } from './printable.ts';

/** A guarantee is `accepted` if it is broken, but only by violations that are accepted. */
export type Status = GuaranteeResult['status'] | 'accepted';

/** Each status has a sign and a word, so that none depends on its colour. */
export const statuses: Record<Status, { sign: string; word: string }> = {
  held: { sign: '✓', word: 'held' },
  broken: { sign: '✗', word: 'broken' },
  accepted: { sign: '✗', word: 'accepted' },
  inconclusive: { sign: '?', word: 'inconclusive' },
  untested: { sign: '○', word: 'untested' },
  unsupported: { sign: '–', word: 'not supported' },
};

/** How a job summary opens. */
export const gateWords = {
  violation: 'new violation',
  inconclusive: 'proved nothing',
  'could-not-run': 'could not run',
  pass: 'passed',
};

export const statusOf: Record<Verdict, Status> = { pass: 'held', violation: 'broken', inconclusive: 'inconclusive' };

export { count, number, plural };

/** Such as `2 of 3 runs`, `all 3 runs` or `the run`. */
export function shareOf(part: number, total: number, noun: string): string {
  if (part !== total) return `${number(part)} of ${count(total, noun)}`;
  return total === 1 ? `the ${noun}` : total === 2 ? `both ${noun}s` : `all ${count(total, noun)}`;
}

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Whether a time counts nanoseconds from 1970, and not from the start of a run. No run lasts three years. */
export const isDate = (time: number): boolean => time >= 1e17 && time < 1e20;

/** A time of a history, from its nanoseconds: seconds, or a date in UTC. */
export function moment(time: number, decimals = 3): string {
  if (!isDate(time)) return `${(time / 1e9).toFixed(decimals)} s`;
  const [day, clock] = new Date(Math.round(time / 1e6)).toISOString().split('T');
  return `${day} ${clock.slice(0, decimals > 0 ? 12 : 8)}Z`;
}

/** A length of time, from nanoseconds. It reads as in a violation's story, but is finer for the latency of a call. */
export function duration(length: number): string {
  if (length >= 10e6) return roughDuration(length);
  const [unit, amount] = length >= 999.5e3 ? ['ms', length / 1e6] : ['µs', length / 1e3];
  return `${amount < 10 ? Math.round(amount * 10) / 10 : Math.round(amount)} ${unit}`;
}

/** The measurements of a judge, as rows under these headings. */
export const timingHeadings = ['timing', 'median', 'worst', 'samples'];

export const timingRows = (timings: Judgement['timings'] = {}): string[][] =>
  Object.entries(timings).map(([name, { medianMs, worstMs, samples }]) => [
    name,
    ...[medianMs, worstMs].map((ms) => (ms === 0 ? '0 ms' : duration(ms * 1e6))),
    number(samples),
  ]);

const inOctal = (character: string): string =>
  Array.from(new TextEncoder().encode(character), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');

function shellWord(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (printable(word) === word) return `'${word.replaceAll("'", `'\\''`)}'`;
  // `sh` has no $'…', so printf makes what cannot be printed.
  const body = word.replace(/(?<!\n)\n+$/, '');
  const format = body.replace(/[^]/gu, (character, at) => {
    if (character === '\n') return '\\n';
    const plain = printable(character) === character && !`'\\%!${at === 0 ? '-' : ''}`.includes(character);
    return plain ? character : inOctal(character);
  });
  // $(…) drops the newlines at its end. A shell's IFS is a space, a tab and a newline.
  return `"$(printf '${format}')${'${IFS#??}'.repeat(word.length - body.length)}"`;
}

/** A command as a POSIX shell needs it typed, on one line. */
export const shellLine = (words: readonly string[]): string => words.map(shellWord).join(' ');
