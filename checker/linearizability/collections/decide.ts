import { countWhile } from '../../count-while.ts';
import type { Operation } from '../../history/history.ts';
import { orderOfPlacements } from '../search/attempt.ts';
import type { Budget } from '../search/budget.ts';
import {
  arrangeAll,
  ascending,
  sortedBy,
  type Arrangement,
  type Inventory,
  type Item,
  type Obstacle,
} from './items.ts';

/** What tells a queue, an unordered queue and a stack apart. */
export interface Discipline {
  takes: 'oldest' | 'newest' | 'any';
  arrange: Arrangement;
}

/**
 * The removal by whose return an item must have left, because it found nothing or took a value that was to go later.
 */
interface Deadline {
  item: Item;
  at: number;
  obstacle: () => Obstacle;
}

/** The deadlines of the unseen items, earliest first. Those that may stay for ever have theirs at infinity. */
function deadlinesOf({ removed, unseen, empties }: Inventory, operations: readonly Operation[], { takes }: Discipline) {
  // Each of these limits the items whose addition began after `after` and ended before `before`.
  const limits = [
    ...empties.map((empty) => ({ after: -1, before: operations[empty].call, at: operations[empty].return!, empty })),
    ...(takes === 'any' ? [] : removed).map((taken) =>
      takes === 'oldest'
        ? { after: -1, before: taken.addCall, at: taken.removeEnd, taken }
        : { after: taken.addEnd, before: taken.removeCall, at: taken.removeEnd, taken },
    ),
  ].sort((a, b) => a.after - b.after);
  const ends = unseen.map(({ addEnd }) => addEnd).sort(ascending);
  // A Fenwick tree over those ends, which holds the earliest limit on each prefix of them.
  const earliest = Array.from<(typeof limits)[number] | undefined>({ length: ends.length + 1 });
  let next = 0;
  const deadlines = unseen.map((item): Deadline => {
    for (; next < limits.length && limits[next].after < item.addCall; next++) {
      const limit = limits[next];
      for (let at = countWhile(ends, (end) => end < limit.before); at > 0; at -= at & -at) {
        if (limit.at < (earliest[at]?.at ?? Infinity)) earliest[at] = limit;
      }
    }
    let first: (typeof limits)[number] | undefined;
    for (let at = countWhile(ends, (end) => end <= item.addEnd); at <= ends.length; at += at & -at) {
      if ((earliest[at]?.at ?? Infinity) < (first?.at ?? Infinity)) first = earliest[at];
    }
    const obstacle = (): Obstacle =>
      'empty' in first!
        ? { kind: 'not-empty', empty: first.empty, items: [item] }
        : { kind: 'passed-over', taken: first!.taken, passedOver: item };
    return { item, at: first?.at ?? Infinity, obstacle };
  });
  return deadlines.sort((a, b) => ascending(a.at, b.at) || b.item.addEnd - a.item.addEnd);
}

/** Decides a queue or a stack of unique values. The hard part is to say which unanswered removal took which value. */
export class CollectionSearch {
  constructor(
    private readonly inventory: Inventory,
    private readonly operations: readonly Operation[],
    private readonly discipline: Discipline,
  ) {}

  /** An order, if it finds one. For a queue it always does where there is one. */
  findOrder(tries: number, budget: Budget): number[] | undefined {
    const { inventory, operations, discipline } = this;
    if (inventory.bad.length > 0) return undefined;
    const guessing = discipline.takes === 'newest' && inventory.unknown.length > 0;
    const leaving = guessing
      ? deadlinesOf(inventory, operations, discipline).map(({ item }) => item)
      : this.oldestFirst();
    for (let left = guessing ? tries : 1; left > 0; left--) {
      budget.spend(operations.length);
      const result = this.arrange(leaving, (nth) => nth);
      if (Array.isArray(result)) return orderOfPlacements(result);
      // The unseen item that was in the way gets an earlier removal next time.
      const inTheWay = result.kind === 'passed-over' ? [result.passedOver] : result.items;
      const late = inTheWay.findLast(({ removeEnd }) => removeEnd === Infinity);
      const end = result.kind === 'not-empty' ? operations[result.empty].return! : result.taken.removeEnd;
      const from = leaving.findIndex(({ add }) => add === late?.add);
      const to =
        Math.min(
          from,
          countWhile(inventory.unknown, (op) => operations[op].call < end),
        ) - 1;
      if (to < 0) return undefined;
      leaving.splice(to, 0, ...leaving.splice(from, 1));
    }
    return undefined;
  }

  /** Obstacles that prove that there is no order, of as many different kinds as it can show. */
  obstacles(): Obstacle[] {
    const { inventory, operations, discipline } = this;
    const { removed, empties, unknown } = inventory;
    const isLate = ({ at }: Deadline, nth: number) =>
      at < (nth < unknown.length ? operations[unknown[nth]].call : Infinity);
    const found = [
      arrangeAll(removed, [], operations, discipline.arrange),
      arrangeAll(removed, empties, operations, () => undefined),
      deadlinesOf(inventory, operations, discipline).find(isLate)?.obstacle(),
    ].filter((result): result is Obstacle => result !== undefined && !Array.isArray(result));
    if (found.length > 0) return found;
    // On a stack, let the first unanswered pop take any number of values. That can only add orders.
    const result = this.arrange(this.oldestFirst(), (nth) => (discipline.takes === 'newest' ? 0 : nth));
    return Array.isArray(result) ? [] : [result];
  }

  /** The earlier an addition ended, the more its value is in the way in a queue. */
  private oldestFirst(): Item[] {
    return sortedBy(this.inventory.unseen, 'addEnd');
  }

  /** Arranges the items, where the nth of those `leaving` is taken by the unanswered removal `removalOf(nth)`. */
  private arrange(leaving: readonly Item[], removalOf: (nth: number) => number) {
    const { inventory, operations } = this;
    const taken = leaving.map((item, nth) => {
      const remove = inventory.unknown.at(removalOf(nth));
      return remove === undefined
        ? item
        : { ...item, remove, removeCall: Math.max(item.addCall, operations[remove].call) };
    });
    return arrangeAll([...inventory.removed, ...taken], inventory.empties, operations, this.discipline.arrange);
  }
}
