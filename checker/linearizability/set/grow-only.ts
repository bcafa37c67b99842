import { orderOfPlacements, type Placement } from '../search/attempt.ts';
import { elementAccess, type SetIndex } from './elements.ts';

/** The operations on one element of a set without removals. */
interface ElementHistory {
  /** The add that takes effect, if any does. */
  add: number | undefined;
  /** The operations that found it absent, and those that must follow the add. */
  before: number[];
  after: number[];
  /** The first position at which the add can take effect. */
  earliest: number;
}

function historyOf({ operations, direct, initial }: SetIndex, element: number): ElementHistory {
  const accesses = direct[element].flatMap((op) => {
    const access = elementAccess(operations[op]);
    return access ? [{ op, ...access }] : [];
  });
  const adds = initial.has(element) ? [] : accesses.filter(({ writes }) => writes);
  const add = (adds.find(({ needs }) => needs === false) ?? adds.at(0))?.op;
  const others = accesses.filter(({ op }) => op !== add && operations[op].outcome === 'ok');
  const before = others.filter(({ needs }) => needs === false).map(({ op }) => op);
  const after = others.filter(({ needs }) => needs !== false).map(({ op }) => op);
  const earliest =
    add === undefined ? Infinity : Math.max(operations[add].call, operations[before.at(-1)!]?.call ?? -1);
  return { add, before, after, earliest };
}

/**
 * Decides a set from which nothing is removed. Its reads can only come in the order of their sizes, and each add
 * belongs just before the first read that has its element. Every operation is placed as early as that allows, so one
 * that is then too late proves a violation, which the operations on at most two elements show.
 */
export function decideGrowOnly(index: SetIndex): { order: number[] } | { suspects: number[] } {
  const { operations, initial } = index;
  const placements: Placement[] = [];
  const present = new Set<number>();
  const place = (op: number, at: number) => {
    placements.push({ op, at: Math.max(at, operations[op].call) });
    return operations[op].outcome === 'info' || at < operations[op].return!;
  };
  /** The position of the latest read, and the element whose add made it that late. */
  let [now, cause] = [-1, [] as number[]];

  /** Returns the position of the add, or nothing if the element's operations do not fit after the latest read. */
  function add(element: number, seen: boolean): number | undefined {
    const { add, before, after, earliest } = historyOf(index, element);
    const at = initial.has(element) ? -1 : Math.max(now, earliest);
    if (before.some((op) => initial.has(element) || operations[op].f === 'add')) return undefined;
    if (at === Infinity && seen) return undefined;
    for (const op of before) place(op, -1);
    present.add(element);
    return (add === undefined || place(add, at)) && after.every((op) => place(op, at)) ? at : undefined;
  }

  for (const element of initial) if (add(element, true) === undefined) return { suspects: [element] };
  for (const { op, members } of index.reads.toSorted((a, b) => a.members.size - b.members.size)) {
    const fresh = [...members].filter((element) => !present.has(element));
    if (members.size - fresh.length < present.size) {
      return { suspects: [[...present].find((element) => !members.has(element))!, ...fresh.slice(0, 1)] };
    }
    let [next, nextCause] = operations[op].call > now ? [operations[op].call, []] : [now, cause];
    for (const element of fresh) {
      const at = add(element, true);
      if (at === undefined) return { suspects: [element, ...cause] };
      if (at > next) [next, nextCause] = [at, [element]];
    }
    if (!place(op, next)) return { suspects: [...nextCause, ...fresh.slice(0, 1), ...latest(present, fresh.length)] };
    [now, cause] = [next, nextCause];
  }
  for (let element = 0; element < index.direct.length; element++) {
    if (!present.has(element) && add(element, false) === undefined) return { suspects: [element, ...cause] };
  }
  return { order: orderOfPlacements(placements) };
}

/** The member that was added last, before the final `skipped`. */
function latest(members: ReadonlySet<number>, skipped: number): number[] {
  return [...members].slice(0, members.size - skipped).slice(-1);
}
