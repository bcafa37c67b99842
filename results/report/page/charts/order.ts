import { outcomes } from '../../timeline/columns.ts';
import type { Operations } from '../chunks.ts';

/** The checker's order of one key, with a moment for each operation at which it could have taken effect. */
export interface Order {
  rows: number[];
  moments: Float64Array;
}

/** Each moment is midway between the earliest and the latest that the order allows, so the moments rise. */
export function orderOf({ rows: count, key, rank, start, end, outcome }: Operations, ofKey: number): Order {
  const rows: number[] = [];
  for (let row = 0; row < count; row++) if (key[row] === ofKey && rank[row] > 0) rows.push(row);
  rows.sort((a, b) => rank[a] - rank[b]);
  let earliest = -Infinity;
  const moments = Float64Array.from(rows, (row) => (earliest = Math.max(earliest, start[row])));
  let latest = Infinity;
  for (let i = rows.length - 1; i >= 0; i--) {
    if (outcomes[outcome[rows[i]]] !== 'info') latest = Math.min(latest, end[rows[i]]);
    if (latest < Infinity) moments[i] = (moments[i] + latest) / 2;
  }
  return { rows, moments };
}
