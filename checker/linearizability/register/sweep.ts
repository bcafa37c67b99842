import type { Budget } from '../search/budget.ts';
import { neededUntil, never, none, unneeded, type RegisterColumns } from './columns.ts';
import { Moves } from './moves.ts';
import { OpenCalls } from './open-calls.ts';
import { UnknownOperations } from './unknown-operations.ts';
import { beforeWrite, ConfigurationSet, Configuration, type Overflow } from './configurations.ts';

export interface SweepBounds {
  overflow: Overflow;
  /** How many configurations may differ only in their unknown operations and their cover. */
  variants: number;
  /**
   * How many configurations there may be. Past that a sweep that drops keeps the most promising, and one that merges
   * stops.
   */
  width: number;
}

/**
 * Goes through the history once, return by return, and keeps the configurations in which it may have gone so far. It
 * remembers nothing behind that frontier, so its time is linear in the length of the history and its memory is in the
 * width.
 */
export class Sweep {
  /** The position of the return at which it ended. */
  position = 0;
  private configurations: Configuration[];
  private called = 0;
  private narrowed = false;
  private readonly until: Int32Array;
  private readonly open: OpenCalls;
  private readonly unknown: UnknownOperations;
  private readonly midMove: ConfigurationSet;
  private readonly arrived: ConfigurationSet;
  private readonly moves: Moves;

  constructor(
    private readonly columns: RegisterColumns,
    private readonly bounds: SweepBounds,
    private readonly budget: Budget,
  ) {
    const until = (this.until = neededUntil(columns));
    const starts = new Set(columns.starts.map((value) => (until[value] === none ? unneeded : value)));
    this.configurations = [...starts].map((value) => new Configuration(value, [0], 0, [], undefined, beforeWrite));
    this.open = new OpenCalls(columns);
    this.unknown = new UnknownOperations(columns, until);
    this.midMove = new ConfigurationSet(columns, this.open, bounds.overflow, bounds.variants);
    this.arrived = new ConfigurationSet(columns, this.open, bounds.overflow, bounds.variants);
    this.moves = new Moves(columns, until, this.open, this.unknown, this.midMove, this.arrived, budget);
  }

  /** Whether it has kept within its bounds, so that its answer holds either way. */
  get exact(): boolean {
    return !this.narrowed && this.midMove.exact && this.arrived.exact;
  }

  /** Returns a configuration that reaches the end, if there is one. */
  run(): Configuration | 'stuck' | 'too-wide' {
    const { open, bounds } = this;
    const { count, call, ret } = this.columns;
    for (let returns = 0; ; returns++) {
      if (open.ops.length === 0 && this.configurations.length === 1) this.runAlone(this.configurations[0]);
      if (this.called < count && open.ops.length === 0) {
        this.admit();
        continue;
      }
      if (open.ops.length === 0) return this.configurations[0];
      while (this.called < count && call[this.called] < ret[open.ops[0]]) this.admit();
      this.position = ret[open.ops[0]];
      if (this.anyPending(open.ops[0])) {
        const finished = this.moves.run(this.configurations, this.called, 8 * bounds.width);
        this.configurations = this.arrived.drain();
        if (!finished || this.configurations.length > bounds.width) {
          if (bounds.overflow === 'merge') return 'too-wide';
          this.narrow();
        }
        if (this.configurations.length === 0) return 'stuck';
        if (this.configurations.length === 1 ? this.configurations[0].spent.length > 0 : returns % 8 === 0)
          this.settle();
      }
      open.removeFirst();
    }
  }

  /** An operation that overlaps no other, and fits as things stand, leaves nothing to choose. */
  private runAlone(configuration: Configuration): void {
    const { count, call, ret, needs, refuses, writes, lastNeeder } = this.columns;
    let op = this.called;
    for (; op < count && ret[op] < (op + 1 < count ? call[op + 1] : never); op++) {
      if (needs[op] === none ? refuses[op] === configuration.value : needs[op] !== configuration.value) break;
      if (writes[op] === none) continue;
      if (lastNeeder[configuration.value] > op) break;
      configuration.value = writes[op];
      configuration.trail = { op, moment: op + 1, hidden: false, previous: configuration.trail };
    }
    this.called = op;
  }

  private admit(): void {
    const { open } = this;
    const { call, ret, needs, refuses, writes } = this.columns;
    const op = this.called++;
    this.budget.spend(1 + ((this.configurations.length + open.ops.length) >> 5));
    if (ret[op] === never) return this.unknown.add(op, call[op]);
    open.add(op);
    for (const { value, pending } of this.configurations) {
      if (open.word[op] === pending.length) pending.push(0);
      const fits = writes[op] === none && (needs[op] === none ? refuses[op] !== value : needs[op] === value);
      if (!fits) pending[open.word[op]] |= open.bit[op];
    }
  }

  private anyPending(op: number): boolean {
    for (const configuration of this.configurations) if (this.open.has(configuration.pending, op)) return true;
    return false;
  }

  /** Keeps the configurations that have spent least and have the fewest operations left to satisfy. */
  private narrow(): void {
    const { open } = this;
    this.narrowed = true;
    const ranked = this.configurations.map((configuration) => {
      let load = this.arrived.cost(configuration);
      for (const op of open.ops) {
        if (!open.has(configuration.pending, op)) continue;
        load += open.has(open.blind, op) ? (op < configuration.cover ? -0.5 : 0) : open.has(open.cas, op) ? 1 : 0.25;
      }
      return { configuration, load };
    });
    this.budget.spend(ranked.length);
    ranked.sort((a, b) => a.load - b.load);
    this.configurations = ranked.slice(0, this.bounds.width).map(({ configuration }) => configuration);
  }

  /**
   * Keeps `spent` short: forgets the unknown operations that every configuration has used, and those that no
   * configuration could use again.
   */
  private settle(): void {
    const { configurations, until } = this;
    const { needs } = this.columns;
    let users: Map<number, number> | undefined;
    for (const { spent } of configurations)
      for (const op of spent) (users ??= new Map()).set(op, (users.get(op) ?? 0) + 1);
    if (users === undefined) return;
    const forgotten = new Set<number>();
    for (const [op, count] of users) {
      if (count < configurations.length && (needs[op] === none || until[needs[op]] > this.position)) continue;
      forgotten.add(op);
      this.unknown.remove(op);
    }
    if (forgotten.size > 0)
      for (const configuration of configurations)
        configuration.spent = configuration.spent.filter((op) => !forgotten.has(op));
  }
}
