import type { Operation, Value } from '../../../checker/history/history.ts';
import { Numbering } from '../../../checker/history/values.ts';
import { bare } from '../../../checker/history/spelling.ts';

/** The keys of a history, numbered in the order in which people sort them. */
export interface Keys {
  names: string[];
  numberOf(key: Value): number;
}

export function keysOf(operations: readonly Operation[]): Keys {
  const seen = new Numbering();
  for (const { key } of operations) seen.of(key);
  const names = seen.values.map((key) => (key === null ? '(no key)' : bare(key)));
  const collator = new Intl.Collator('en', { numeric: true });
  const sorted = [...names.keys()].sort((a, b) => collator.compare(names[a], names[b]));
  const numbers = new Uint32Array(sorted.length);
  sorted.forEach((first, position) => (numbers[first] = position));
  return { names: sorted.map((first) => names[first]), numberOf: (key) => numbers[seen.of(key)] };
}
