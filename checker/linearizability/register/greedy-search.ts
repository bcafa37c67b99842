import type { Budget } from '../search/budget.ts';
import { never, none, type RegisterColumns } from './columns.ts';

/**
 * After this many steps without getting further, the search uses unknown operations that it might do without. At first
 * it uses them only for the operation that returns next, and after eight times as many steps for any. Using them early
 * is quicker, but may leave too few for later, so a second try waits longer.
 */
const patiences = [40, 400];
/** The search gives up after this many. */
const mostStalledSteps = 20_000;
/** Steps in all, for each operation. */
const stepsPerOperation = 6;

function scrambled(number: number): number {
  const mixed = Math.imul(number + 1, 0x9e3779b1);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b);
  return again ^ (again >>> 13);
}

/**
 * Links the operations in the order of their calls. The known ones form a ring through `count`. The unknown operations
 * that write one value form a chain from `firstUnknown`, and have `none` as their `previous` for as long as they are
 * free.
 */
function linked({ count, ret, writes, until }: RegisterColumns) {
  const next = new Int32Array(count + 1).fill(count);
  const previous = next.slice();
  const firstUnknown = new Int32Array(until.length).fill(count);
  for (let op = count - 1; op >= 0; op--) {
    if (ret[op] === never) {
      next[op] = firstUnknown[writes[op]];
      previous[op] = none;
      firstUnknown[writes[op]] = op;
    } else {
      next[op] = next[count];
      previous[next[op]] = next[count] = op;
    }
  }
  return { next, previous, firstUnknown };
}

/**
 * Looks for an order depth first, after Wing and Gong, for a number of steps that is linear in the history. Most
 * histories have so many orders that this finds one before the sweep's code would be warm.
 *
 * Each step places an operation that fits the value and was called before `now`, the earliest return of those left, or
 * takes the last one back. So what is placed is always the start of an order. It remembers only hashes of where it has
 * been, and passes unknown operations over, so giving up proves nothing.
 */
export function greedySearch(columns: RegisterColumns, budget: Budget): number[] | undefined {
  const order = tryGreedily(columns, patiences[0], budget);
  return order ?? (columns.ret.includes(never) ? tryGreedily(columns, patiences[1], budget) : undefined);
}

function tryGreedily(columns: RegisterColumns, stepsBeforeUnknowns: number, budget: Budget): number[] | undefined {
  const { count, source, call, ret, needs, refuses, writes, lastNeeder } = columns;
  const { next, previous, firstUnknown } = linked(columns);
  // By depth: what was placed, the value before it, and its rank among the choices, which is `never` for an observer.
  const placed = new Int32Array(count);
  const before = new Int32Array(count);
  const ranks = new Int32Array(count);
  const visited = new Int32Array(2 ** Math.min(14, Math.ceil(Math.log2(count + 1)) + 1));
  let value = columns.starts[0];
  let depth = 0;
  let hash = 1;
  let tried = none;
  let furthest = none;
  let stalled = 0;
  for (let steps = stepsPerOperation * count + mostStalledSteps; next[count] !== count; steps--) {
    budget.spend(1);
    if (steps <= 0 || ++stalled > mostStalledSteps) return undefined;
    if (stalled === stepsBeforeUnknowns || stalled === 8 * stepsBeforeUnknowns) {
      // With more to choose from, the places where it has been are worth another visit.
      hash++;
      tried = none;
    }

    let now = never;
    let due = none;
    let choice = none;
    let rank = never;
    let wanted = false;
    let end = next[count];
    for (; end !== count && call[end] < now; end = next[end]) {
      if (
        tried === none &&
        writes[end] === none &&
        (needs[end] === none ? refuses[end] !== value : needs[end] === value)
      ) {
        choice = end;
        break;
      }
      if (needs[end] === value) wanted = true;
      if (ret[end] < now) now = ret[(due = end)];
    }

    if (choice === none && tried !== never) {
      if (now > furthest) {
        furthest = now;
        stalled = 0;
      }
      const mark = hash ^ Math.imul(value, 0x7feb352d);
      const fresh = tried !== none || visited[mark & (visited.length - 1)] !== mark;
      visited[mark & (visited.length - 1)] = mark;
      // A value that cannot come back stays until all that needs it is placed. What helps the due operation goes first.
      const pinned = wanted && lastNeeder[value] !== none;
      for (let op = fresh && lastNeeder[value] < end ? next[count] : end; op !== end; op = next[op]) {
        const need = needs[op];
        let option = op;
        if (need !== none && need !== value) {
          if (stalled < (op === due ? 1 : 8) * stepsBeforeUnknowns && lastNeeder[need] === none) continue;
          for (option = firstUnknown[need]; option < end; option = next[option], steps--) {
            if (previous[option] === none && (needs[option] === none ? !pinned : needs[option] === value)) break;
          }
          if (option >= end || call[option] >= now) continue;
        } else if (writes[op] === none || (need === none && pinned)) continue;
        const own = option === due ? 0 : writes[option] === needs[due] ? 1 + option : 1 + count + option;
        if (own > tried && own < rank) {
          rank = own;
          choice = option;
        }
      }
    }

    if (choice !== none) {
      if (ret[choice] === never) previous[choice] = choice;
      else previous[(next[previous[choice]] = next[choice])] = previous[choice];
      hash ^= scrambled(choice);
      placed[depth] = choice;
      before[depth] = value;
      ranks[depth++] = rank;
      if (writes[choice] !== none) value = writes[choice];
      tried = none;
    } else if (depth > 0) {
      const op = placed[--depth];
      if (ret[op] === never) previous[op] = none;
      else next[previous[op]] = previous[next[op]] = op;
      hash ^= scrambled(op);
      value = before[depth];
      tried = ranks[depth];
    } else if (stalled < stepsBeforeUnknowns) stalled = stepsBeforeUnknowns - 1;
    else if (stalled < 8 * stepsBeforeUnknowns) stalled = 8 * stepsBeforeUnknowns - 1;
    else return undefined;
  }
  const order: number[] = [];
  for (let at = 0; at < depth; at++) order.push(source[placed[at]]);
  return order;
}
