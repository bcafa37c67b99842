// The rule of a lock that may have several holders. A plain lock is the case of one permit.
import type { TimeSpan } from '../terms/time-spans.ts';

export type Mode = 'read' | 'write';

/** A holder of a read-write lock has a mode, and no other holder has. */
export interface Holder {
  mode?: Mode;
}

/** Whether all of these may hold one key at the same time. Readers need no permit. */
export function mayCoexist(holders: readonly Holder[], permits = 1): boolean {
  if (holders.some(({ mode }) => mode)) return holders.length === 1 || holders.every(({ mode }) => mode === 'read');
  return holders.length <= permits;
}

/** The anomaly of holders that may not coexist. */
export const anomalyOf = (holders: readonly Holder[]): 'writer-not-alone' | 'too-many-holders' =>
  holders.some(({ mode }) => mode) ? 'writer-not-alone' : 'too-many-holders';

/** A newcomer, and the fewest of the holders before it with which it may not coexist. It lasts until one of them ends. */
export interface Conflict<Item> extends TimeSpan {
  newcomer: Item;
  /** In the order of their starts. */
  others: Item[];
}

/**
 * Every conflict, in the order of their starts. Each moment at which the holders may not coexist lies in one of them.
 * Items that only touch do not conflict, but one without length does if it lies inside the others.
 */
export function* conflicts<Item extends Holder & TimeSpan>(
  items: readonly Item[],
  permits = 1,
): Generator<Conflict<Item>> {
  let open: Item[] = [];
  for (const newcomer of items.toSorted((a, b) => a.from - b.from)) {
    const { from } = newcomer;
    open = open.filter(({ to }) => to > from);
    const sets = permits > 1 ? [longestLasting(open, permits)] : open.map((other) => [other]);
    for (const others of sets) {
      const all = [...others, newcomer];
      if (!mayCoexist(all, permits)) yield { newcomer, others, from, to: Math.min(...all.map(({ to }) => to)) };
    }
    open.push(newcomer);
  }
}

function longestLasting<Item extends TimeSpan>(items: readonly Item[], count: number): Item[] {
  const longest = new Set(items.toSorted((a, b) => b.to - a.to).slice(0, count));
  return items.filter((item) => longest.has(item));
}
