import { countWhile } from '../../count-while.ts';
import type { Operation } from '../../history/history.ts';
import { Numbering } from '../../history/values.ts';
import type { Placement } from '../search/attempt.ts';

/**
 * One value's stay in a queue or a stack, as positions in the history. If `addEnd` lies before `removeCall`, the value
 * is certainly there between the two.
 */
export interface Item {
  /** Indexes of operations. `remove` is -1 if nothing takes the value out. */
  add: number;
  remove: number;
  addCall: number;
  /** No later than `removeEnd`. */
  addEnd: number;
  /** No earlier than `addCall`. */
  removeCall: number;
  /** Infinity unless a removal answered with the value. */
  removeEnd: number;
}

/** A removal whose answer is wrong in any order of the operations. */
export interface BadRemoval {
  anomaly: 'unwritten-value' | 'failed-write-read' | 'future-read' | 'duplicate-delivery';
  remove: number;
  /** The addition of the value, and for a duplicate its other removal. */
  others: number[];
}

/** The operations of a queue or a stack in which no value is added twice, sorted by what they did. */
export interface Inventory {
  /** The values that a removal answered with. */
  removed: Item[];
  /** The values that were certainly added, and that no removal answered with, in the order of their calls. */
  unseen: Item[];
  /** The removals that found nothing. */
  empties: number[];
  /** The removals that got no answer, in the order of their calls. */
  unknown: number[];
  bad: BadRemoval[];
}

/** Nothing if a value is added twice. An addition without an answer matters only if its value was seen. */
export function inventoryOf(operations: readonly Operation[], adding: string): Inventory | undefined {
  const values = new Numbering();
  const adds = new Int32Array(operations.length + 1).fill(-1);
  const [failedAdds, removals] = [adds.slice(), adds.slice()];
  for (const [op, { f, input, outcome }] of operations.entries()) {
    if (f !== adding) continue;
    const value = values.of(input);
    if (outcome === 'fail') failedAdds[value] = op;
    else if (adds[value] >= 0) return undefined;
    else adds[value] = op;
  }

  const inventory: Inventory = { removed: [], unseen: [], empties: [], unknown: [], bad: [] };
  const spoiled = new Set<number>();
  for (const [op, { f, output, outcome, return: end }] of operations.entries()) {
    if (f === adding || outcome === 'fail') continue;
    if (outcome === 'info' || output === null) {
      inventory[outcome === 'info' ? 'unknown' : 'empties'].push(op);
      continue;
    }
    const value = values.of(output);
    const [add, failed, earlier] = [adds[value], failedAdds[value], removals[value]];
    if (add >= 0 && earlier < 0 && operations[add].call < end!) {
      removals[value] = op;
      continue;
    }
    if (add >= 0 && earlier >= 0)
      inventory.bad.push({ anomaly: 'duplicate-delivery', remove: op, others: [add, earlier] });
    else if (failed >= 0) inventory.bad.push({ anomaly: 'failed-write-read', remove: op, others: [failed] });
    else
      inventory.bad.push({
        anomaly: add < 0 ? 'unwritten-value' : 'future-read',
        remove: op,
        others: add < 0 ? [] : [add],
      });
    // What else is wrong must be shown without this value, and this removal may have taken any other.
    spoiled.add(value);
    inventory.unknown.push(op);
  }

  for (let value = 0; value < values.values.length; value++) {
    const [add, remove] = [adds[value], removals[value]];
    if (add < 0 || spoiled.has(value)) continue;
    const { call, return: end, outcome } = operations[add];
    if (remove < 0 && outcome === 'info') continue;
    const removeCall = remove < 0 ? Infinity : Math.max(call, operations[remove].call);
    const removeEnd = remove < 0 ? Infinity : operations[remove].return!;
    const addEnd = Math.min(outcome === 'info' ? Infinity : end!, removeEnd);
    inventory[remove < 0 ? 'unseen' : 'removed'].push({ add, remove, addCall: call, addEnd, removeCall, removeEnd });
  }
  inventory.unseen.sort((a, b) => a.addCall - b.addCall);
  return inventory;
}

/** Compares positions, which may be infinite. */
export const ascending = (a: number, b: number): number => (a < b ? -1 : a > b ? 1 : 0);

export function sortedBy(items: readonly Item[], field: keyof Item): Item[] {
  return items.toSorted((a, b) => ascending(a[field], b[field]));
}

/** Why some items have no order. */
export type Obstacle =
  /** At every moment of a removal that found nothing, one of the items was certainly there. */
  | { kind: 'not-empty'; empty: number; items: Item[] }
  /** `taken` was removed while `passedOver` was certainly there, and had to go first. */
  | { kind: 'passed-over'; taken: Item; passedOver: Item }
  /** `taken` was removed while, at every moment, one of the items lay above it or it lay above one of them. */
  | { kind: 'buried'; taken: Item; items: Item[] };

/** Places the operations of items between two moments, `from` and `until`, at which the collection is empty. */
export type Arrangement = (items: Item[], from: number, until: number, placements: Placement[]) => Obstacle | undefined;

/** Few of the items, such that one of them is certainly there at every moment of a stretch that they cover together. */
export function coverOf(byAddEnd: readonly Item[], from: number, until: number): Item[] {
  const cover: Item[] = [];
  for (let [reached, next] = [from, 0]; reached < until;) {
    let best: Item | undefined;
    for (; next < byAddEnd.length && byAddEnd[next].addEnd <= reached; next++) {
      if (byAddEnd[next].removeCall > (best?.removeCall ?? reached)) best = byAddEnd[next];
    }
    if (best === undefined) break;
    cover.push(best);
    reached = best.removeCall;
  }
  return cover;
}

/** For each removal that found nothing, its first moment at which no item is certainly there. */
function emptyMoments(items: readonly Item[], empties: readonly number[], operations: readonly Operation[]) {
  const byAddEnd = empties.length === 0 ? [] : sortedBy(items, 'addEnd');
  const moments: Placement[] = [];
  let [next, reached] = [0, -1];
  for (const empty of empties) {
    const { call, return: end } = operations[empty];
    reached = Math.max(reached, call);
    for (; next < byAddEnd.length && byAddEnd[next].addEnd < reached; next++) {
      reached = Math.max(reached, byAddEnd[next].removeCall);
    }
    if (reached > end!) return { kind: 'not-empty', empty, items: coverOf(byAddEnd, call, end!) } satisfies Obstacle;
    moments.push({ op: empty, at: reached });
  }
  return moments;
}

/**
 * Places all the operations, or says why it cannot. The moments at which the collection is empty cut the history into
 * stretches, and each item fits wholly into the first stretch in which its removal can begin.
 */
export function arrangeAll(
  items: readonly Item[],
  empties: readonly number[],
  operations: readonly Operation[],
  arrange: Arrangement,
): Placement[] | Obstacle {
  const moments = emptyMoments(items, empties, operations);
  if (!Array.isArray(moments)) return moments;
  const stretches: Item[][] = [];
  for (const item of items) (stretches[countWhile(moments, ({ at }) => at < item.removeCall)] ??= []).push(item);
  const placements: Placement[] = [];
  for (let nth = 0; nth <= moments.length; nth++) {
    const [from, until] = [nth === 0 ? -1 : moments[nth - 1].at, moments[nth]?.at ?? Infinity];
    const obstacle = stretches[nth] && arrange(stretches[nth], from, until, placements);
    if (obstacle) return obstacle;
    if (nth < moments.length) placements.push(moments[nth]);
  }
  return placements;
}
