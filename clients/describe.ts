import { inspect } from 'node:util';

/** Anything that an adapter gave or was given, short enough for a sentence. */
export const describeValue = (value: unknown): string =>
  inspect(value, { depth: 1, maxStringLength: 80, maxArrayLength: 3, breakLength: Infinity }).slice(0, 200);

export const describeCall = (method: string, args: readonly unknown[]): string =>
  `${method}(${args.map((arg) => (typeof arg === 'function' || arg instanceof AbortSignal ? '…' : describeValue(arg))).join(', ')})`;

export const messageOf = (thrown: unknown): string =>
  thrown instanceof Error ? thrown.message.replace(/\s+/g, ' ') : describeValue(thrown);
