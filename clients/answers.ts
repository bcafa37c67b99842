import type { Store } from '../adapters/contract.ts';
import { describeCall, describeValue } from './describe.ts';

export type Method = Exclude<keyof Store, 'close'>;

interface Answer {
  expected: string;
  fits(answer: unknown): boolean;
}

export const isValue = (value: unknown): value is string | null => value === null || typeof value === 'string';

const isToken = (token: unknown): boolean =>
  typeof token === 'bigint' ||
  Number.isSafeInteger(token) ||
  (typeof token === 'string' && /^-?\d+(:-?\d+)?$/.test(token));

/** An array, a `Map` or an `Error` has no token either, but is more likely a mistake than a grant. */
const isGrant = (answer: unknown): boolean =>
  Object.prototype.toString.call(answer) === '[object Object]' &&
  [(answer as { token?: unknown }).token].every((token) => token === undefined || isToken(token));

const isOptionalTtl = (ttlMs: unknown): boolean =>
  ttlMs === undefined || (typeof ttlMs === 'number' && Number.isFinite(ttlMs) && ttlMs > 0);

const optionalToken = 'no token or one that is an integer (as text from 2^53 up) or "epoch:counter"';

const nothing: Answer = { expected: 'nothing', fits: () => true };
const yesOrNo: Answer = { expected: 'true or false', fits: (answer) => typeof answer === 'boolean' };

/** What each method must answer. JavaScript would take a wrong type for a yes or a no, and the history would lie. */
export const answers: Record<Method, Answer> = {
  get: { expected: 'a string, or null for an absent key', fits: isValue },
  // A client's own "OK" is harmless, but its `false` says that the write may not have happened.
  put: { expected: 'nothing, or an error if the write failed', fits: (answer) => answer !== false },
  putIfAbsent: yesOrNo,
  tryAcquire: yesOrNo,
  delete: yesOrNo,
  getWithPrefix: {
    expected: 'a map of strings to strings',
    fits: (answer) => answer instanceof Map && [...answer].flat().every((text) => typeof text === 'string'),
  },
  watch: { expected: 'a function that ends the watch', fits: (answer) => typeof answer === 'function' },
  acquire: {
    expected: `null, or an object with ${optionalToken}`,
    fits: (answer) => answer === null || isGrant(answer),
  },
  heartbeat: yesOrNo,
  release: nothing,
  campaign: {
    expected: `null, or an object with ${optionalToken}, and no ttlMs or one above 0`,
    fits: (answer) => answer === null || (isGrant(answer) && isOptionalTtl((answer as { ttlMs?: unknown }).ttlMs)),
  },
  leads: yesOrNo,
  resign: nothing,
};

export const methods = Object.keys(answers) as Method[];

export const electorMethods = ['campaign', 'leads', 'resign'] as const;

export const isElectorMethod = (method: string): boolean => (electorMethods as readonly string[]).includes(method);

/** What is wrong with an answer, if anything is. It goes on from "the adapter". */
export const wrongAnswer = (method: Method, args: readonly unknown[], answer: unknown): string | undefined =>
  answers[method].fits(answer)
    ? undefined
    : `answered ${describeCall(method, args)} with ${describeValue(answer)}; expected ${answers[method].expected}`;

const conditionalWrites: readonly Method[] = ['putIfAbsent', 'tryAcquire', 'delete', 'acquire', 'campaign'];

/** Whether an answer claims a change to the store, which no client can make without sending something. */
export const confirmsWrite = (method: Method, answer: unknown): boolean =>
  method === 'put' || (Boolean(answer) && conditionalWrites.includes(method));
