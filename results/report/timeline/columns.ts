import type { Outcome } from '../../../checker/history/history.ts';

export const outcomes: readonly Outcome[] = ['ok', 'fail', 'info'];

/** A column that mostly rises is stored as the steps between its entries, or between those of one key. */
const layout = {
  call: 'steps',
  /** The line of the call, less its index. */
  lineOffset: 'steps',
  /** In grains, from the start of the history. */
  start: 'steps',
  length: 'plain',
  client: 'plain',
  key: 'plain',
  outcome: 'plain',
  /** The place in its key's verified order, from 1. It is 0 for an operation outside any. */
  rank: 'steps by key',
} as const;

/** The operations of a history as whole numbers, in the order of their calls. */
export type Columns = Record<keyof typeof layout, Float64Array>;

const names = Object.keys(layout) as (keyof Columns)[];

export function emptyColumns(rows: number): Columns {
  return Object.fromEntries(names.map((name) => [name, new Float64Array(rows)])) as Columns;
}

/** Writes zigzag varints, column by column, which gzip then shrinks to a few bytes an operation. */
export function packColumns(columns: Columns): Uint8Array {
  const bytes = new Uint8Array(8 * (1 + names.length * columns.call.length));
  let end = 0;
  const put = (value: number): void => {
    // Arithmetic, because the bit operators stop at 32 bits.
    let rest = value < 0 ? -2 * value - 1 : 2 * value;
    for (; rest >= 128; rest = Math.floor(rest / 128)) bytes[end++] = 128 + (rest % 128);
    bytes[end++] = rest;
  };
  put(columns.call.length);
  for (const name of names) {
    const [column, form, last] = [columns[name], layout[name], [] as number[]];
    column.forEach((value, row) => {
      if (form === 'plain' || (form === 'steps by key' && value === 0)) return put(value);
      const series = form === 'steps' ? 0 : columns.key[row];
      put(value - (last[series] ?? 0));
      last[series] = value;
    });
  }
  return bytes.subarray(0, end);
}

export function unpackColumns(bytes: Uint8Array): Columns {
  let next = 0;
  const take = (): number => {
    let [value, scale] = [0, 1];
    for (; bytes[next] >= 128; scale *= 128) value += (bytes[next++] - 128) * scale;
    value += bytes[next++] * scale;
    return value % 2 === 1 ? -(value + 1) / 2 : value / 2;
  };
  const columns = emptyColumns(take());
  for (const name of names) {
    const [column, form, last] = [columns[name], layout[name], [] as number[]];
    for (let row = 0; row < column.length; row++) {
      const value = take();
      const series = form === 'steps' ? 0 : columns.key[row];
      if (form === 'plain' || (form === 'steps by key' && value === 0)) column[row] = value;
      else column[row] = last[series] = (last[series] ?? 0) + value;
    }
  }
  return columns;
}
