// A history that was read keeps its operations in a table, and builds their objects when `operations` is first used.
// The functions here find the common facts without that, and work on any other history too.
import type { History, Operation, Outcome, Value } from './history.ts';
import * as layout from './table.ts';
import type { OperationTable } from './table.ts';
import { Numbering } from './values.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { absentCode, cell, cellsPerRow, nullCode } = layout;

const tables = new WeakMap<History, OperationTable>();

export function tableHistory(table: OperationTable, rest: Omit<History, 'operations'>): History {
  let built: readonly Operation[] | undefined;
  const history = {
    get operations(): readonly Operation[] {
      const rows = tables.get(history);
      if (rows) history.operations = rows.operations();
      return built!;
    },
    // From here on the objects are the history, since their user may change them.
    set operations(operations) {
      built = operations;
      tables.delete(history);
    },
    ...rest,
  };
  tables.set(history, table);
  return history;
}

/** The table behind a history, unless it was made from objects or its `operations` have been asked for. */
export const tableOf = (history: History): OperationTable | undefined => tables.get(history);

export function outcomeCounts(history: History): Record<Outcome, number> {
  const table = tableOf(history);
  if (table) {
    const [, ok, fail] = table.returns;
    return { ok, fail, info: table.count - ok - fail };
  }
  const counts = { ok: 0, fail: 0, info: 0 };
  for (const { outcome } of history.operations) counts[outcome]++;
  return counts;
}

/** Whether any operation has a `key`. */
export function hasKeys(history: History): boolean {
  const table = tableOf(history);
  if (!table) return history.operations.some(({ key }) => key !== null);
  for (let row = 0; row < table.count; row++) {
    if ((table.decode(table.keys[row]) ?? null) !== null) return true;
  }
  return false;
}

/**
 * The history's operations, but of those that differ only in which scalars they carry, just the first. That is enough
 * to tell the shapes of its values.
 */
export function operationsOfEachShape(history: History): readonly Operation[] {
  const table = tableOf(history);
  if (!table) return history.operations;
  const { cells, count } = table;
  const seen = new Set<number>();
  const kept: Operation[] = [];
  for (let row = 0; row < count; row++) {
    const at = row * cellsPerRow;
    let shape = 4 * -cells[at + cell.f] + cells[at + cell.outcome];
    for (let nth = cell.input; nth <= cell.outputSecond; nth++) {
      const code = cells[at + nth];
      const isCompound = code < nullCode && typeof table.decode(code) === 'object';
      shape = isCompound ? NaN : 3 * shape + (code === absentCode ? 0 : code === nullCode ? 1 : 2);
    }
    if (Number.isNaN(shape) || !seen.has(shape)) kept.push(table.operationAt(row));
    seen.add(shape);
  }
  return kept;
}

/** The operations of one key. */
export interface KeyGroup {
  key: Value;
  size: number;
  /** Their places in `history.operations`, which are also their rows in its table. */
  rows: Int32Array;
  /** In the order of their calls. Each use may build new objects, so that they are gone as soon as the key is judged. */
  operations(): Operation[];
}

/** For each row, the number that `keys` gives its key. */
function keysOfRows(table: OperationTable, keys: Numbering): Int32Array {
  const { count, keys: codes } = table;
  const keyOfRow = new Int32Array(count);
  // Where all rows have one key, the first is enough to give it the number 0.
  const rows = table.hasSeveralKeys ? count : Math.min(1, count);
  for (let row = 0; row < rows; row++) keyOfRow[row] = keys.of(table.decodeBoth(codes[row], absentCode));
  return keyOfRow;
}

/** The rows of each key, by a counting sort. */
function rowsByKey(keyOfRow: Int32Array, keys: number): Int32Array[] {
  const ends = new Int32Array(keys + 1);
  const sorted = new Int32Array(keyOfRow.length);
  if (keys > 1) for (let row = 0; row < keyOfRow.length; row++) ends[keyOfRow[row] + 1]++;
  for (let key = 1; key < keys; key++) ends[key] += ends[key - 1];
  for (let row = 0; row < keyOfRow.length; row++) sorted[ends[keyOfRow[row]]++] = row;
  return Array.from({ length: keys }, (_, key) => sorted.subarray(key === 0 ? 0 : ends[key - 1], ends[key]));
}

/** Splits a history by key. The groups come in the order in which their keys first appear. */
export function keyGroupsOf(history: History): KeyGroup[] {
  const table = tableOf(history);
  const given = table ? [] : history.operations;
  const keys = new Numbering();
  const keyOfRow = table ? keysOfRows(table, keys) : Int32Array.from(given, ({ key }) => keys.of(key));
  return rowsByKey(keyOfRow, keys.values.length).map((rows, key) => {
    const size = rows.length;
    const operations = () => {
      const group: Operation[] = [];
      for (let at = 0; at < size; at++) group.push(table ? table.operationAt(rows[at]) : given[rows[at]]);
      return group;
    };
    return { key: keys.values[key], size, rows, operations };
  });
}
