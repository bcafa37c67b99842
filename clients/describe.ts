import { inspect } from 'node:util';
import { type Method, methodRules } from '../adapters/methods.ts';
import { mask } from '../secrets/mask.ts';

const briefly = { depth: 1, maxStringLength: 80, maxArrayLength: 3, breakLength: Infinity };

/** Anything that an adapter gave or was given, short enough for a sentence. */
export const describeValue = (value: unknown): string =>
  mask(inspect(typeof value === 'string' ? mask(value) : value, briefly)).slice(0, 200);

export const describeCall = (method: string, args: readonly unknown[]): string =>
  `${method}(${args.map((arg) => (typeof arg === 'function' || arg instanceof AbortSignal ? '…' : describeValue(arg))).join(', ')})`;

export const messageOf = (thrown: unknown): string =>
  thrown instanceof Error ? mask(thrown.message).replace(/\s+/g, ' ') : describeValue(thrown);

/** What is wrong with an answer, if anything is. It goes on from "the adapter". */
export function wrongAnswer(method: Method, args: readonly unknown[], answer: unknown): string | undefined {
  const rules = methodRules[method];
  if (rules.fits(answer)) return undefined;
  return `answered ${describeCall(method, args)} with ${describeValue(answer)}; expected ${rules.expected}`;
}
