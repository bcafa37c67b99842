import type { Value } from '../../../history/history.ts';

/** A fencing token's parts: one for an integer, two for `epoch:counter`. */
export type TokenParts = readonly bigint[];

/** Returns `undefined` for what is no token. A double past 2^53 is none, as it may have been rounded. */
export function parseToken(token: Value): TokenParts | undefined {
  if (typeof token === 'bigint') return [token];
  if (typeof token === 'number') return Number.isSafeInteger(token) ? [BigInt(token)] : undefined;
  return typeof token === 'string' && /^-?\d+(:-?\d+)?$/.test(token) ? token.split(':').map(BigInt) : undefined;
}

/** Orders two tokens of the same form, part by part. */
export function compareTokens(a: TokenParts, b: TokenParts): number {
  const differing = a.findIndex((part, at) => part !== b[at]);
  return differing < 0 ? 0 : a[differing] < b[differing] ? -1 : 1;
}

export function spellToken(token: TokenParts): string {
  return token.join(':');
}
