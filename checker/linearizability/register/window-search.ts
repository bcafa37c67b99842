import { cutAfter } from '../search/attempt.ts';
import type { Budget } from '../search/budget.ts';
import * as layout from './columns.ts';
import { RegisterColumns } from './columns.ts';
import type { RegisterEffects } from './effects.ts';
import { GreedySearch } from './greedy-search.ts';
import { needsWiderWindow, refutedAround, swept } from './search.ts';
import { wholeKey, windowOf, type Window } from './window.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { never, none } = layout;

/** How many operations a window has at first. Tests lower it, so that brute force can check the windows. */
export const windowSize = { first: 2048 };

/** Whether a key with this many operations is worth searching in windows of this size. */
export const hasWindows = (operations: number, size = windowSize.first): boolean => operations >= 4 * size;

/** A window that has no order when it is cut after `end`, whatever came before it. It has one before `fitsUntil`. */
export interface FailedWindow extends Window {
  size: number;
  end: number;
  fitsUntil: number;
}

/**
 * Extends the start of an order through a long key, a window at a time. Where it cannot, it makes objects for that
 * window alone, and looks there for a proof that no order can. If there is none, it goes back and takes a wider window.
 */
export class WindowSearch {
  readonly placed: Uint8Array;
  /** The register's value after the order. */
  value: number;
  private readonly ops: Int32Array;
  private length = 0;
  /** The order holds no operation from `next` on, and every one before `first` that it must hold. */
  private next = 0;
  private first = 0;
  private columns = new RegisterColumns(0);
  private greedy = new GreedySearch(this.columns);
  /** By value: its number in `columns`, or 0. */
  private readonly numbers: Int32Array;

  constructor(
    private effects: RegisterEffects,
    start: ArrayLike<number> = [],
  ) {
    this.ops = new Int32Array(effects.size);
    this.placed = new Uint8Array(effects.size);
    this.numbers = effects.byValue(0);
    this.value = effects.initial;
    for (let at = 0; at < start.length; at++) this.place(start[at]);
  }

  get order(): Int32Array {
    return this.ops.subarray(0, this.length);
  }

  /**
   * Goes on as far as the position `end`. `effects` must ignore all that those of earlier runs did. Returns nothing if
   * only a search of the whole key can tell.
   */
  run(effects: RegisterEffects, end: number, budget: Budget): 'pass' | FailedWindow | undefined {
    this.effects = effects;
    const count = effects.calledBefore(end + 1);
    for (let [size, effort, last] = [windowSize.first, 0, 0]; hasWindows(effects.size, size);) {
      if (effort === 0) last = Math.min(this.next + size, count);
      const cut = last < count ? effects.call[last] - 1 : end;
      // What follows the window may want its last operations in another order, so those are left to the next.
      const failure = this.extend(last, cut, last < count ? Math.round(size / 8) : 0, effort, budget);
      if (failure === undefined) {
        if (last === count) return 'pass';
        [size, effort] = [Math.max(windowSize.first, size / 2), 0];
        continue;
      }
      this.takeBack(size >> 2);
      budget.spend(last >> 6);
      const [window, { fitsUntil }] = [this.windowUntil(cut), failure];
      const operations = cutAfter(window.operations, cut, true);
      const proof = refutedAround(operations, effects.register, fitsUntil, window.past, effort, budget);
      if (proof === true) return { ...window, size, end: cut, fitsUntil };
      if (needsWiderWindow(failure, proof, effort++)) {
        this.takeBack(size);
        [size, effort] = [4 * size, 0];
      }
    }
    return undefined;
  }

  /** The window of the latest run, with more of its past. */
  widened({ size, end, fitsUntil }: FailedWindow): FailedWindow {
    const isWhole = !hasWindows(this.effects.size, 4 * size);
    if (!isWhole) this.takeBack(4 * size);
    return { ...(isWhole ? wholeKey(this.effects) : this.windowUntil(end)), size: 4 * size, end, fitsUntil };
  }

  /** Undoes the order as far as it must to hold none of the last `count` operations that it has reached. */
  takeBack(count: number): void {
    const { effects, ops, placed } = this;
    const next = Math.max(0, this.next - count);
    for (let op = next; op < this.next; op++) {
      while (placed[op] === 1) {
        placed[ops[--this.length]] = 0;
        if (effects.ret[ops[this.length]] !== never) this.first = Math.min(this.first, ops[this.length]);
      }
    }
    this.next = next;
    this.first = Math.min(this.first, next);
    const writer = this.order.findLast((op) => effects.writes(op) !== none);
    this.value = writer === undefined ? effects.initial : effects.writes(writer);
  }

  private place(op: number): void {
    this.ops[this.length++] = op;
    this.placed[op] = 1;
    if (op >= this.next) this.next = op + 1;
    if (this.effects.writes(op) !== none) this.value = this.effects.writes(op);
  }

  /** The window goes on until the calls that are open at `cut` and will fail have failed: till then they leave doubt. */
  private windowUntil(cut: number): Window {
    const { effects } = this;
    let end = cut;
    for (let op = effects.calledBefore(cut + 1) - 1; op >= 0; op--) {
      if (effects.ret[op] > end && effects.failed(op)) end = effects.ret[op];
    }
    return windowOf(effects, this.first, effects.calledBefore(end + 1), this);
  }

  /**
   * Looks for an order of the operations before `last`, cut after the position `cut`, and keeps it as far as the last
   * `margin` of them. Returns the attempt if it finds none.
   */
  private extend(last: number, cut: number, margin: number, effort: number, budget: Budget) {
    const columns = this.columnsUntil(last, cut);
    budget.spend(columns.count >> 3);
    const goal = columns.source.subarray(0, columns.count).findLastIndex((op) => op < last - margin / 2) + 1;
    let order: ArrayLike<number>;
    if (effort === 0 && this.greedy.run(budget, goal)) order = this.greedy.takeOrder();
    else {
      const attempt = swept(columns, effort, budget);
      if (attempt.verdict !== 'pass') return attempt;
      order = attempt.order();
    }
    for (let at = 0; at < order.length && order[at] < last - margin; at++) this.place(order[at]);
    this.next = Math.max(this.next, last - margin);
    return undefined;
  }

  /** The operations that the order lacks. Of those with unknown outcomes it takes the recent ones. */
  private columnsUntil(last: number, cut: number): RegisterColumns {
    const { effects, placed, numbers } = this;
    const { call, ret } = effects;
    const isDue = (op: number) => placed[op] === 0 && ret[op] !== never && effects.matters(op);
    while (this.first < this.next && !isDue(this.first)) this.first++;
    const start = Math.max(0, this.first - 4 * Math.max(last - this.next, windowSize.first));
    if (last - start > this.columns.capacity) {
      this.columns = new RegisterColumns(2 * (last - start));
      this.greedy = new GreedySearch(this.columns);
    }
    const { columns } = this;
    const values: number[] = [];
    const numberOf = (value: number) => (value === none ? none : (numbers[value] ||= values.push(value)));
    columns.clear();
    columns.startWith(numberOf(this.value));
    for (let op = start; op < last; op++) {
      if (placed[op] === 1 || !effects.matters(op)) continue;
      const [needs, refuses, writes] = [effects.needs(op), effects.refuses(op), effects.writes(op)];
      columns.add(op, call[op], ret[op] > cut ? never : ret[op], numberOf(needs), numberOf(refuses), numberOf(writes));
    }
    columns.values = values.length;
    for (const value of values) numbers[value] = 0;
    return columns;
  }
}
