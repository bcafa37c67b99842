import type { Stretch } from '../../content.ts';
import type { Operations } from '../chunks.ts';

/** The key, client and outcome to show, each by its number. An absent one lets all through. */
export type Filter = Partial<Record<'key' | 'client' | 'outcome', number>>;

export function passes(operations: Operations, row: number, { key, client, outcome }: Filter): boolean {
  return (
    (key === undefined || operations.key[row] === key) &&
    (client === undefined || operations.client[row] === client) &&
    (outcome === undefined || operations.outcome[row] === outcome)
  );
}

/** The rows that pass the filter and touch the view, in the order of their calls. */
export function rowsIn(operations: Operations, { from, to }: Stretch, filter: Filter): Uint32Array {
  const rows = new Uint32Array(operations.rows);
  let found = 0;
  for (let row = 0; row < operations.rows && operations.start[row] <= to; row++) {
    if (operations.end[row] >= from && passes(operations, row, filter)) rows[found++] = row;
  }
  return rows.subarray(0, found);
}
