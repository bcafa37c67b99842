import { countWhile } from '../../count-while.ts';
import type { Placement } from '../search/attempt.ts';
import { coverOf, sortedBy, type Arrangement, type Item, type Obstacle } from './items.ts';

/** Counters in a row, as a segment tree: it adds to a range, or finds the next zero, in logarithmic time. */
class RangeCounters {
  /** By node: what was added to its whole range, and the least counter in it without what its ancestors got. */
  private readonly added: Int32Array;
  private readonly least: Int32Array;

  constructor(private readonly size: number) {
    this.added = new Int32Array(4 * size);
    this.least = new Int32Array(4 * size);
  }

  add(from: number, until: number, amount: number, node = 1, low = 0, high = this.size): void {
    if (until <= low || high <= from) return;
    if (from <= low && high <= until) {
      this.added[node] += amount;
      this.least[node] += amount;
      return;
    }
    const middle = (low + high) >> 1;
    this.add(from, until, amount, 2 * node, low, middle);
    this.add(from, until, amount, 2 * node + 1, middle, high);
    this.least[node] = this.added[node] + Math.min(this.least[2 * node], this.least[2 * node + 1]);
  }

  /** -1 if there is none. No counter is ever negative, so a node that holds a zero has had nothing added to it. */
  nextZero(from: number, node = 1, low = 0, high = this.size): number {
    if (high <= from || this.least[node] > 0) return -1;
    if (high - low === 1) return low;
    const middle = (low + high) >> 1;
    const found = this.nextZero(from, 2 * node, low, middle);
    return found >= 0 ? found : this.nextZero(from, 2 * node + 1, middle, high);
  }
}

/** `rest` are all certainly there at some time of one run, and none of the `bottoms` can stay for the whole of it. */
function obstacleIn(bottoms: readonly Item[], rest: readonly Item[]): Obstacle {
  for (const taken of bottoms) {
    const passedOver = rest.find(
      ({ addCall, addEnd, removeCall }) =>
        addCall > taken.addEnd && addEnd < taken.removeCall && removeCall > taken.removeEnd,
    );
    if (passedOver) return { kind: 'passed-over', taken, passedOver };
  }
  const taken = sortedBy(bottoms, 'removeEnd').at(-1)!;
  const cover = coverOf(rest, rest[0].addEnd, taken.removeEnd);
  return { kind: 'buried', taken, items: cover.filter((item) => item !== taken) };
}

/**
 * Last in, first out, after Abdulla and others (arXiv 2509.17795) and Lee and Mathur (arXiv 2410.04581).
 *
 * An item whose push and pop overlap is pushed and popped at one moment. The others are certainly there for a while,
 * and those times join into runs in which the stack is never empty. One item must lie at the bottom for a whole run.
 * Any item that can will do, and without it the run falls apart into shorter ones.
 */
export const arrangeStack: Arrangement = (all, _from, _until, placements) => {
  const items: Item[] = [];
  for (const item of all) {
    if (item.addEnd < item.removeCall) items.push(item);
    else placements.push({ op: item.add, at: item.removeCall }, { op: item.remove, at: item.removeCall });
  }
  if (items.length === 0) return undefined;
  const [byAddCall, byAddEnd] = [sortedBy(items, 'addCall'), sortedBy(items, 'addEnd')];
  const byRemoveCall = sortedBy(items, 'removeCall');
  const removalsBefore = (position: number) => countWhile(byRemoveCall, ({ removeCall }) => removeCall < position);

  // For each pop, in the order of their calls: how many of the unplaced items are certainly there just after it begins.
  const present = new RangeCounters(items.length);
  const unplaced = new Map(byRemoveCall.map((item, rank) => [item, rank]));
  for (const [item, rank] of unplaced) present.add(removalsBefore(item.addEnd), rank, 1);

  const pops: Placement[] = [];
  const pushable = new Set<Item>();
  for (let [called, first] = [0, 0]; unplaced.size > 0;) {
    while (!unplaced.has(byAddEnd[first])) first++;
    const start = byAddEnd[first].addEnd;
    const end = byRemoveCall[present.nextZero(removalsBefore(start))].removeCall;
    while (called < items.length && byAddCall[called].addCall < start) pushable.add(byAddCall[called++]);
    const bottoms = [...pushable].filter(({ addEnd }) => addEnd < end);
    const bottom = bottoms.find(({ removeEnd }) => removeEnd >= end);
    if (bottom === undefined) {
      return obstacleIn(
        bottoms,
        byAddEnd.filter((item) => unplaced.has(item) && item.addEnd < end),
      );
    }
    present.add(removalsBefore(bottom.addEnd), unplaced.get(bottom)!, -1);
    unplaced.delete(bottom);
    pushable.delete(bottom);
    placements.push({ op: bottom.add, at: start });
    pops.push({ op: bottom.remove, at: end });
  }
  for (const pop of pops.reverse()) placements.push(pop);
  return undefined;
};
