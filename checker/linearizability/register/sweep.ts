import type { Budget } from '../search/budget.ts';
import { never, none, type Columns } from './columns.ts';
import { Moves } from './moves.ts';
import { OpenCalls } from './open-calls.ts';
import { Spares } from './spares.ts';
import { beforeWrite, Pool, Way, type Crowding } from './ways.ts';

export interface Bounds {
  crowding: Crowding;
  /** How many ways may differ only in their spares and their cover. */
  twins: number;
  /** How many ways there may be. Past that a sweep that drops keeps the most promising, and one that merges stops. */
  width: number;
}

/**
 * Goes through the history once, return by return, and keeps the ways in which it may have gone so far. It remembers
 * nothing behind that frontier, so its time is linear in the length of the history and its memory is in the width.
 */
export class Sweep {
  /** The position of the return at which it ended. */
  position = 0;
  private ways: Way[];
  private called = 0;
  private narrowed = false;
  private readonly open: OpenCalls;
  private readonly spares: Spares;
  private readonly midway: Pool;
  private readonly arrived: Pool;
  private readonly moves: Moves;

  constructor(
    private readonly columns: Columns,
    private readonly bounds: Bounds,
    private readonly budget: Budget,
  ) {
    this.ways = columns.starts.map((value) => new Way(value, [0], 0, [], undefined, beforeWrite));
    this.open = new OpenCalls(columns);
    this.spares = new Spares(columns);
    this.midway = new Pool(columns, this.open, bounds.crowding, bounds.twins);
    this.arrived = new Pool(columns, this.open, bounds.crowding, bounds.twins);
    this.moves = new Moves(columns, this.open, this.spares, this.midway, this.arrived, budget);
  }

  /** Whether it has kept within its bounds, so that its answer holds either way. */
  get exact(): boolean {
    return !this.narrowed && this.midway.exact && this.arrived.exact;
  }

  /** Returns a way that reaches the end, if there is one. */
  run(): Way | 'stuck' | 'too-wide' {
    const { open, bounds } = this;
    const { count, call, ret } = this.columns;
    for (let returns = 0; ; returns++) {
      if (open.ops.length === 0 && this.ways.length === 1) this.runAlone(this.ways[0]);
      if (this.called < count && open.ops.length === 0) {
        this.admit();
        continue;
      }
      if (open.ops.length === 0) return this.ways[0];
      while (this.called < count && call[this.called] < ret[open.ops[0]]) this.admit();
      this.position = ret[open.ops[0]];
      if (this.anyPending(open.ops[0])) {
        const finished = this.moves.run(this.ways, this.called, 8 * bounds.width);
        this.ways = this.arrived.drain();
        if (!finished || this.ways.length > bounds.width) {
          if (bounds.crowding === 'merge') return 'too-wide';
          this.narrow();
        }
        if (this.ways.length === 0) return 'stuck';
        if (this.ways.length === 1 ? this.ways[0].spent.length > 0 : returns % 8 === 0) this.settle();
      }
      open.removeFirst();
    }
  }

  /** An operation that overlaps no other, and fits as things stand, leaves nothing to choose. */
  private runAlone(way: Way): void {
    const { count, call, ret, needs, refuses, writes, lastNeeder } = this.columns;
    let op = this.called;
    for (; op < count && ret[op] < (op + 1 < count ? call[op + 1] : never); op++) {
      if (needs[op] === none ? refuses[op] === way.value : needs[op] !== way.value) break;
      if (writes[op] === none) continue;
      if (lastNeeder[way.value] > op) break;
      way.value = writes[op];
      way.trail = { op, moment: op + 1, hidden: false, previous: way.trail };
    }
    this.called = op;
  }

  private admit(): void {
    const { open } = this;
    const { call, ret, needs, refuses, writes } = this.columns;
    const op = this.called++;
    this.budget.spend(1 + ((this.ways.length + open.ops.length) >> 5));
    if (ret[op] === never) return this.spares.add(op, call[op]);
    open.add(op);
    for (const { value, pending } of this.ways) {
      if (open.word[op] === pending.length) pending.push(0);
      const fits = writes[op] === none && (needs[op] === none ? refuses[op] !== value : needs[op] === value);
      if (!fits) pending[open.word[op]] |= open.bit[op];
    }
  }

  private anyPending(op: number): boolean {
    for (const way of this.ways) if (this.open.has(way.pending, op)) return true;
    return false;
  }

  /** Keeps the ways that have spent least and have the fewest operations left to satisfy. */
  private narrow(): void {
    const { open } = this;
    this.narrowed = true;
    const ranked = this.ways.map((way) => {
      let burden = this.arrived.cost(way);
      for (const op of open.ops) {
        if (!open.has(way.pending, op)) continue;
        burden += open.has(open.blind, op) ? (op < way.cover ? -0.5 : 0) : open.has(open.cas, op) ? 1 : 0.25;
      }
      return { way, burden };
    });
    this.budget.spend(ranked.length);
    ranked.sort((a, b) => a.burden - b.burden);
    this.ways = ranked.slice(0, this.bounds.width).map(({ way }) => way);
  }

  /** Keeps `spent` short: forgets the spares that every way has used, and those that no way could use again. */
  private settle(): void {
    const { ways } = this;
    const { needs, until } = this.columns;
    let users: Map<number, number> | undefined;
    for (const { spent } of ways) for (const op of spent) (users ??= new Map()).set(op, (users.get(op) ?? 0) + 1);
    if (users === undefined) return;
    const forgotten = new Set<number>();
    for (const [op, count] of users) {
      if (count < ways.length && (needs[op] === none || until[needs[op]] > this.position)) continue;
      forgotten.add(op);
      this.spares.remove(op);
    }
    if (forgotten.size > 0) for (const way of ways) way.spent = way.spent.filter((op) => !forgotten.has(op));
  }
}
