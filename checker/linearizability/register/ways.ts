import { isSubset } from '../search/ascending.ts';
import { none, type Columns } from './columns.ts';
import type { Bits, OpenCalls } from './open-calls.ts';

/** The writes and CASes of an order, latest first. */
export interface Trail {
  op: number;
  /** How many operations had been called when it took effect. */
  moment: number;
  /** Whether it belongs just before the latest blind write, and not at the end. */
  hidden: boolean;
  previous: Trail | undefined;
}

/** A way's `stage` at a return, and for as long as only CASes have followed. */
export const beforeWrite = -1;
/** Its `stage` after a blind write. Any other stage is a hidden run, and is the value to which the way comes back. */
export const afterWrite = -2;

/** One way in which the history so far may have gone, reduced to what its future depends on. */
export class Way {
  /** The next in its bucket of a pool. */
  next: Way | undefined = undefined;
  beaten = false;

  constructor(
    public value: number,
    /** The open calls that have not taken effect. */
    public pending: Bits,
    /** Operations numbered below this were called before the latest blind write, and may still hide behind it. */
    public cover: number,
    /** The spares that it has used and some other way has not, ascending. */
    public spent: readonly number[],
    public trail: Trail | undefined,
    public stage: number,
  ) {}
}

const noBuckets: undefined[] = Array.from({ length: 16 });

/** What a pool does with too many ways that differ only in their spares and their cover. */
export type Crowding = 'drop' | 'merge';

/**
 * Ways of which none beats another. Dropping one can only lose orders, so a pass still stands. Merging two into one
 * that beats both can only add orders, so a violation still stands.
 */
export class Pool {
  ways: Way[] = [];
  /** Whether nothing was ever dropped or merged. */
  exact = true;
  private buckets: (Way | undefined)[] = noBuckets.slice();

  constructor(
    private readonly columns: Columns,
    private readonly open: OpenCalls,
    private readonly crowding: Crowding,
    private readonly mostTwins: number,
  ) {}

  /** Returns how many ways it compared. */
  add(way: Way): number {
    if (this.ways.length >= this.buckets.length) this.grow();
    const bucket = this.bucketOf(way);
    let compared = 1;
    let twins = 0;
    let worst: Way | undefined;
    for (let rival = this.buckets[bucket], last; rival !== undefined; rival = rival.next, compared++) {
      if (!rival.beaten && rival.value === way.value && rival.stage === way.stage) {
        if (this.beats(rival, way)) return compared;
        if (this.beats(way, rival)) rival.beaten = true;
        else if (sameBits(way.pending, rival.pending)) {
          twins++;
          if (worst === undefined || this.cost(rival) > this.cost(worst)) worst = rival;
        }
      }
      if (rival.beaten && last !== undefined) last.next = rival.next;
      else last = rival;
    }
    if (worst !== undefined && twins >= this.mostTwins) {
      this.exact = false;
      if (this.crowding === 'merge') return compared + this.add(merged(way, worst));
      if (this.cost(way) >= this.cost(worst)) return compared;
      worst.beaten = true;
    }
    way.next = this.buckets[bucket];
    this.buckets[bucket] = way;
    this.ways.push(way);
    return compared;
  }

  /** Empties the pool, and returns its unbeaten ways. */
  drain(): Way[] {
    const { ways } = this;
    if (ways.length === 0) return [];
    let kept = 0;
    for (const way of ways) {
      this.buckets[this.bucketOf(way)] = way.next = undefined;
      if (!way.beaten) ways[kept++] = way;
    }
    while (ways.length > kept) ways.pop();
    this.ways = [];
    return ways;
  }

  /** A guess at how much of its future a way has used up. A spare write can do all that a spare CAS can. */
  cost(way: Way): number {
    let cost = 0;
    for (const op of way.spent) cost += this.columns.needs[op] === none ? 3 : 2;
    return cost + 1 / (way.cover + 2);
  }

  /** Whether `a` can finish every order that `b` can, given that they hold the same value. */
  private beats(a: Way, b: Way): boolean {
    if (a.cover < b.cover || a.spent.length > b.spent.length) return false;
    const { open } = this;
    let extraWrites = 0;
    for (let word = 0; word < a.pending.length; word++) {
      const onlyA = a.pending[word] & ~b.pending[word];
      const onlyB = b.pending[word] & ~a.pending[word];
      if ((onlyA & ~open.blind[word]) !== 0 || (onlyB & ~open.observers[word]) !== 0) return false;
      extraWrites |= onlyA;
    }
    // A pending write is no burden if it can hide.
    if (extraWrites !== 0) {
      for (const op of open.ops) if (op >= a.cover && open.has(a.pending, op) && !open.has(b.pending, op)) return false;
    }
    return isSubset(a.spent, b.spent);
  }

  /** Ways can beat each other only if they agree on all that goes into this. */
  private bucketOf({ value, stage, pending }: Way): number {
    let hash = Math.imul(value, 0x9e3779b1) + Math.imul(stage, 0x7feb352d);
    for (let word = 0; word < pending.length; word++) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ (pending[word] & this.open.cas[word]), 0x85ebca6b);
    }
    return (hash ^ (hash >>> 16)) & (this.buckets.length - 1);
  }

  private grow(): void {
    this.buckets = Array.from({ length: 4 * this.buckets.length });
    for (const way of this.ways) {
      const bucket = this.bucketOf(way);
      way.next = this.buckets[bucket];
      this.buckets[bucket] = way;
    }
  }
}

function merged(a: Way, b: Way): Way {
  const spent = a.spent.filter((op) => b.spent.includes(op));
  return new Way(a.value, a.pending, Math.max(a.cover, b.cover), spent, undefined, a.stage);
}

function sameBits(a: Bits, b: Bits): boolean {
  for (let word = 0; word < a.length; word++) if (a[word] !== b[word]) return false;
  return true;
}
