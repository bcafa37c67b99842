import type { Budget } from '../search/budget.ts';
import * as layout from './columns.ts';
import type { RegisterColumns } from './columns.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { never, none } = layout;

/**
 * After this many steps without getting further, the search uses unknown operations that it might do without. At first
 * it uses them only for the operation that returns next, and after eight times as many steps for any. Using them early
 * is quicker, but may leave too few for later, so each new try waits longer.
 */
const patiences = [100, 400, 1500];
/** A try ends after this many times its patience without getting further. */
const givesUpAt = 16;
/** Steps in all, for each operation. */
const stepsPerOperation = 6;
const stepsBetweenReports = 256;

function scrambled(number: number): number {
  const mixed = Math.imul(number + 1, 0x1b873593);
  return Math.imul(mixed ^ (mixed >> 15), 0x2c1b3c6d);
}

const slotsToRemember = (count: number): number => 1 << Math.min(14, 33 - Math.clz32(count));

/**
 * Looks for an order depth first, after Wing and Gong, for a number of steps that is linear in the history. Most
 * histories have so many orders that this finds one before the sweep's code would be warm.
 *
 * Each step places an operation that fits the value and was called before `now`, the earliest return of those left, or
 * takes the last one back. So what is placed is always the start of an order. It remembers only hashes of where it has
 * been, and passes unknown operations over, so giving up proves nothing.
 *
 * It may be run again when the columns hold another key.
 */
export class GreedySearch {
  /**
   * The operations that are not placed, in the order of their calls. The known ones form a ring through `count`. The
   * unknown ones that write one value form a chain from `firstUnknown`, and have `none` as their `previous` while free.
   */
  private readonly next: Int32Array;
  private readonly previous: Int32Array;
  private readonly firstUnknown: Int32Array;
  /** By depth: what was placed, the value before it, and its rank among the choices, which is `never` for a reader. */
  private readonly placed: Int32Array;
  private readonly before: Int32Array;
  private readonly ranks: Int32Array;
  private readonly visited: Int32Array;
  private depth = 0;
  private value = 0;
  /** Of the set of operations that are placed. */
  private hash = 0;
  /** The rank of the choice that was just taken back, or `none`. */
  private tried = none;
  private furthest = none;
  private stalled = 0;
  private stepsLeft = 0;

  constructor(private readonly columns: RegisterColumns) {
    const column = () => new Int32Array(columns.capacity + 1);
    [this.next, this.previous] = [column(), column()];
    [this.placed, this.before, this.ranks] = [column(), column(), column()];
    this.firstUnknown = new Int32Array(columns.lastNeeder.length);
    this.visited = new Int32Array(slotsToRemember(columns.capacity));
  }

  /**
   * An order of the columns' operations, which is good until the next run. With a `goal`, the start of an order that
   * holds those before it.
   */
  run(budget: Budget, goal: number = this.columns.count): Int32Array | undefined {
    const { count, ret } = this.columns;
    for (const patience of ret.subarray(0, count).includes(never) ? patiences : patiences.slice(-1)) {
      this.reset();
      this.stepsLeft = stepsPerOperation * count + 2 * givesUpAt * patience;
      this.link();
      while (this.next[count] < goal && this.stepsLeft > 0) {
        budget.spend(this.placeLoneOperations() >> 3);
        const { stalled } = this;
        const limit = patience * (stalled < patience ? 1 : stalled < 8 * patience ? 8 : givesUpAt);
        budget.spend(this.takeSteps(patience, limit));
        if (this.stalled >= givesUpAt * patience) break;
        if (this.stalled < limit) continue;
        // With more to choose from, the places where it has been are worth another visit.
        this.hash = (this.hash + 1) | 0;
        this.tried = none;
      }
      if (this.next[count] >= goal) return this.placed.subarray(0, this.depth);
    }
    return undefined;
  }

  /** What the last run placed, as the `source` of each operation. If that run gave up, it is the start of an order. */
  takeOrder(): Int32Array {
    const order = this.placed.subarray(0, this.depth);
    const { source } = this.columns;
    for (let at = 0; at < order.length; at++) order[at] = source[order[at]];
    this.depth = 0;
    return order;
  }

  private reset(): void {
    const { count, values, starts, call } = this.columns;
    this.firstUnknown.fill(count, 0, values + 1);
    this.visited.fill(0, 0, slotsToRemember(count));
    // Every scan of the ring ends here.
    call[count] = never;
    this.value = starts[0];
    this.hash = 1;
    this.depth = this.stalled = 0;
    this.tried = this.furthest = none;
  }

  private link(): void {
    const { next, previous, firstUnknown } = this;
    const { count, ret, writes } = this.columns;
    let later = count;
    for (let op = count - 1; op >= 0; op--) {
      if (ret[op] === never) {
        next[op] = firstUnknown[writes[op]];
        previous[op] = none;
        firstUnknown[writes[op]] = op;
      } else {
        next[op] = later;
        later = previous[later] = op;
      }
    }
    next[count] = later;
    previous[later] = count;
  }

  /** An operation that overlaps no other that is left, and fits, leaves nothing to choose. Returns how many there were. */
  private placeLoneOperations(): number {
    if (this.tried !== none) return 0;
    const { next, previous, placed, before, ranks, depth: first } = this;
    const { count, call, ret, needs, refuses, writes, lastNeeder } = this.columns;
    let { depth, value, hash } = this;
    let op = next[count];
    for (; op !== count && ret[op] < call[next[op]]; op = next[op]) {
      const need = needs[op];
      const written = writes[op];
      if (need === none ? refuses[op] === value : need !== value) break;
      if (written !== none && lastNeeder[value] > op) break;
      previous[op] = count;
      hash ^= scrambled(op);
      placed[depth] = op;
      before[depth] = value;
      ranks[depth++] = written === none ? never : 0;
      if (written !== none) value = written;
    }
    next[count] = op;
    previous[op] = count;
    this.depth = depth;
    this.value = value;
    this.hash = hash;
    return depth - first;
  }

  /**
   * Goes on for a short while, or until the next operation overlaps no other, or until it has been stalled for `limit`
   * steps. Returns how many steps it took.
   */
  private takeSteps(patience: number, limit: number): number {
    const { next, previous, firstUnknown, placed, before, ranks, visited } = this;
    const { count, call, ret, needs, refuses, writes, lastNeeder } = this.columns;
    const lastSlot = slotsToRemember(count) - 1;
    let { depth, value, hash, tried, furthest, stalled } = this;
    let steps = 0;
    while (next[count] !== count && steps < stepsBetweenReports && stalled < limit) {
      steps++;
      stalled++;
      let now = never;
      let due = none;
      let choice = none;
      let rank = never;
      let wanted = false;
      let end = next[count];
      for (; call[end] < now; end = next[end]) {
        const need = needs[end];
        if (need === value || need === none) {
          if (tried === none && writes[end] === none && refuses[end] !== value) {
            choice = end;
            break;
          }
          if (need === value) wanted = true;
        }
        if (ret[end] < now) now = ret[(due = end)];
      }

      if (choice === none && tried !== never) {
        if (now > furthest) {
          furthest = now;
          stalled = 0;
        }
        const mark = hash ^ Math.imul(value, 0x7feb352d);
        const slot = (mark ^ (mark >> 15)) & lastSlot;
        const fresh = tried !== none || visited[slot] !== mark;
        visited[slot] = mark;
        // A value that cannot come back stays until all that needs it is placed.
        const pinned = wanted && lastNeeder[value] !== none;
        const dueNeeds = needs[due];
        let op = fresh && lastNeeder[value] < end ? next[count] : end;
        // The due operation goes first, and then what helps it.
        if (
          op !== end &&
          tried === none &&
          writes[due] !== none &&
          (dueNeeds === none ? !pinned : dueNeeds === value)
        ) {
          choice = due;
          rank = 0;
          op = end;
        }
        for (; op !== end; op = next[op]) {
          const need = needs[op];
          let option = op;
          if (need !== none && need !== value) {
            option = firstUnknown[need];
            if (option >= end || (stalled < (op === due ? 1 : 8) * patience && lastNeeder[need] === none)) continue;
            for (; option < end; option = next[option], steps++) {
              if (previous[option] === none && (needs[option] === none ? !pinned : needs[option] === value)) break;
            }
            if (option >= end || call[option] >= now) continue;
          } else if (op === due || writes[op] === none || (need === none && pinned)) continue;
          const own = writes[option] === dueNeeds ? 1 + option : 1 + count + option;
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
        if (ret[next[count]] < call[next[next[count]]]) break;
      } else if (depth > 0) {
        const op = placed[--depth];
        if (ret[op] === never) previous[op] = none;
        else next[previous[op]] = previous[next[op]] = op;
        hash ^= scrambled(op);
        value = before[depth];
        tried = ranks[depth];
      } else stalled = limit;
    }
    this.depth = depth;
    this.value = value;
    this.hash = hash;
    this.tried = tried;
    this.furthest = furthest;
    this.stalled = stalled;
    this.stepsLeft -= steps;
    return steps;
  }
}
