import type { Operation, Value } from '../../checker/history.ts';
import { Numbering } from '../../checker/values.ts';
import { bare } from '../wording.ts';
import { isRefusal } from './load.ts';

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

/** How many keys had two calls open at once, or refused an acquire because another held them. */
export function contendedKeys(operations: readonly Operation[], keys: Keys): number {
  const busyUntil = new Float64Array(keys.names.length).fill(-1);
  const contended = new Set<number>();
  for (const operation of operations) {
    const key = keys.numberOf(operation.key);
    if (operation.call < busyUntil[key] || (operation.f === 'acquire' && isRefusal(operation))) contended.add(key);
    busyUntil[key] = Math.max(busyUntil[key], operation.return ?? -1);
  }
  return contended.size;
}
