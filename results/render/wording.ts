import { duration as roughDuration } from '../../checker/history/duration.ts';
import type { GuaranteeResult, Verdict } from '../../checker/judgement.ts';

export type Status = GuaranteeResult['status'];

/** Each status has a sign and a word, so that none depends on its colour. */
export const statuses: Record<Status, { sign: string; word: string }> = {
  held: { sign: '✓', word: 'held' },
  broken: { sign: '✗', word: 'broken' },
  inconclusive: { sign: '?', word: 'inconclusive' },
  untested: { sign: '○', word: 'untested' },
  unsupported: { sign: '–', word: 'not supported' },
};

export const statusOf: Record<Verdict, Status> = { pass: 'held', violation: 'broken', inconclusive: 'inconclusive' };

const grouped = new Intl.NumberFormat('en-US');

export const number = (n: number): string => grouped.format(n);

export const count = (n: number, noun: string): string => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

/** A moment of a history, from its nanoseconds. */
export const moment = (time: number, decimals = 3): string => `${(time / 1e9).toFixed(decimals)} s`;

/** A length of time, from nanoseconds. It reads as in a violation's story, but is finer for the latency of a call. */
export function duration(length: number): string {
  if (length >= 10e6) return roughDuration(length);
  const [unit, amount] = length >= 999.5e3 ? ['ms', length / 1e6] : ['µs', length / 1e3];
  return `${amount < 10 ? Math.round(amount * 10) / 10 : Math.round(amount)} ${unit}`;
}

/** A command as a POSIX shell needs it typed. */
export function shellLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(' ');
}
