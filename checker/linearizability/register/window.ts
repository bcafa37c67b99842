import type { Operation, Value } from '../../history/history.ts';
import { never, none } from './columns.ts';
import type { RegisterEffects } from './effects.ts';

/** What happened before a window. It is known from two sides, and a window decides what both agree on. */
export interface Past {
  /** The position at which the window starts. It lacks most operations that ended earlier. */
  from: number;
  /** One order of the past leaves this value, and has used the operations with these calls. */
  value: Value;
  placed: ReadonlySet<number>;
  /** The calls of writes that every order has overwritten by then. */
  overwritten: ReadonlySet<number>;
}

/** A stretch of a key's operations, with the earlier ones that bear on it. Without a `past` it is the whole key. */
export interface Window {
  operations: readonly Operation[];
  past?: Past;
}

/** The answer depends on operations before the window. */
export class WindowTooNarrow extends Error {}

export function wholeKey({ source }: RegisterEffects): Window {
  return { operations: Array.from({ length: source.size }, (_, op) => source.operationAt(op)) };
}

/**
 * The operations numbered from `first` to before `last`, and the earlier ones that may still take effect or have left
 * the register's value. For explanations, each value that the window found comes with two more of its writes.
 *
 *                         newest      from
 *     overwritten  ├──┤     ├────┤      │
 *     kept              ├─────┤     ├───┼──┤  ├───┤
 */
export function windowOf(
  effects: RegisterEffects,
  first: number,
  last: number,
  order: { value: number; placed: Uint8Array },
): Window {
  const { call, ret, intended } = effects;
  const from = call[first];
  let newest = first - 1;
  while (newest >= 0 && (ret[newest] > from || effects.writes(newest) === none)) newest--;
  const settled = call[newest] ?? -1;

  // A write with an unknown outcome is over once its value, which nothing else gives, has been seen.
  const sources = new Uint8Array(effects.values.values.length + 1);
  const [seen, wanted] = [sources.slice(), sources.slice()];
  sources[effects.initial] = 1;
  for (let op = 0; op < last; op++) {
    const [needs, writes] = [effects.needs(op), effects.writes(op)];
    const mayWrite = writes !== none || (ret[op] > from && intended[op] !== none && effects.failed(op));
    if (mayWrite && sources[intended[op]] < 2) sources[intended[op]]++;
    if (needs !== none && ret[op] < settled) seen[needs] = 1;
    if (needs !== none && ret[op] > from) wanted[needs] = 2;
  }

  const operations: Operation[] = [];
  const [placed, overwritten] = [new Set<number>(), new Set<number>()];
  for (let op = last - 1; op >= 0; op--) {
    const writes = effects.writes(op);
    if (writes === none) {
      if (ret[op] < from || (ret[op] === never && op < first)) continue;
    } else if (ret[op] < settled) {
      if (wanted[writes] === 0) continue;
      wanted[writes]--;
      overwritten.add(call[op]);
    } else if (seen[writes] === 1 && sources[writes] === 1) overwritten.add(call[op]);
    if (order.placed[op] === 1) placed.add(call[op]);
    operations.push(effects.source.operationAt(op));
  }
  const value = effects.values.values[order.value - 1];
  return { operations: operations.reverse(), past: { from, value, placed, overwritten } };
}
