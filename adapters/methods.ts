import type { Store } from './contract.ts';

export type Method = Exclude<keyof Store, 'close'>;

export type AnyCall = (...args: unknown[]) => unknown;

interface MethodRules {
  /** What it must return. JavaScript would take a wrong type for a yes or a no, and the history would lie. */
  expected: string;
  fits(answer: unknown): boolean;
  /** Whether an answer claims a change to the store, which no client can make without sending something. */
  confirmsWrite?(answer: unknown): boolean;
  /** An elector's calls may overlap, and may rightly stay open for as long as a fault lasts. */
  ofElector?: true;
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

const nothing: MethodRules = { expected: 'nothing', fits: () => true };
const yesOrNo: MethodRules = { expected: 'true or false', fits: (answer) => typeof answer === 'boolean' };
const conditionalWrite: MethodRules = { ...yesOrNo, confirmsWrite: Boolean };

/** Every method that an adapter may have, apart from `close`. Each takes a key, or a prefix of keys, first. */
export const methodRules: Record<Method, MethodRules> = {
  get: { expected: 'a string, or null for an absent key', fits: isValue },
  put: {
    expected: 'nothing, or an error if the write failed',
    // A client's own "OK" is harmless, but its `false` says that the write may not have happened.
    fits: (answer) => answer !== false,
    confirmsWrite: () => true,
  },
  putIfAbsent: conditionalWrite,
  tryAcquire: conditionalWrite,
  delete: conditionalWrite,
  getWithPrefix: {
    expected: 'a map of strings to strings',
    fits: (answer) => answer instanceof Map && [...answer].flat().every((text) => typeof text === 'string'),
  },
  watch: { expected: 'a function that ends the watch', fits: (answer) => typeof answer === 'function' },
  acquire: {
    expected: `null, or an object with ${optionalToken}`,
    fits: (answer) => answer === null || isGrant(answer),
    confirmsWrite: Boolean,
  },
  heartbeat: yesOrNo,
  release: nothing,
  campaign: {
    expected: `null, or an object with ${optionalToken}, and no ttlMs or one above 0`,
    fits: (answer) => answer === null || (isGrant(answer) && isOptionalTtl((answer as { ttlMs?: unknown }).ttlMs)),
    confirmsWrite: Boolean,
    ofElector: true,
  },
  leads: { ...yesOrNo, ofElector: true },
  resign: { ...nothing, ofElector: true },
};

export const methods = Object.keys(methodRules) as Method[];

/** The methods that `store` has. It may be anything that an adapter gave. */
export const methodsIn = (store: unknown): Method[] =>
  methods.filter((method) => typeof (store as Store | undefined)?.[method] === 'function');

/** A store with what `wrap` returns for each method of `store`. A method for which it returns nothing is left out. */
export function wrapMethods(store: unknown, wrap: (call: AnyCall, method: Method) => AnyCall | undefined): Store {
  const own = store as Record<Method, AnyCall>;
  const wrapped = methodsIn(store).map((method) => [method, wrap((...args) => own[method](...args), method)]);
  return Object.fromEntries(wrapped.filter(([, call]) => call));
}
