import type { Operation, Value } from '../../history/history.ts';
import { isList, Numbering } from '../../history/values.ts';

/** What an operation does to a register. A read needs a value, a write writes one, a CAS does both. */
export interface Access {
  needs: Value | undefined;
  /** A mismatch saw any value but this one. */
  refuses: Value | undefined;
  writes: Value | undefined;
}

/** A model whose whole state is one value that operations compare and replace. */
export interface Register {
  initial: Value;
  /** What the operation does if it takes effect; nothing for a plain failure or an unanswered read. */
  access(operation: Operation): Access | undefined;
}

/** In a column of values: the operation has none. */
export const none = -1;
/** Stands for every value that no operation can tell from another any more. */
export const unneeded = 0;
/** The return of an operation with an unknown outcome. */
export const never = 2 ** 31 - 1;

/**
 * The operations of one key lie scattered among those of all the others. A loop that does nothing but touch them lets
 * the processor fetch many at once, where one that works on them waits for each in turn. On a thousand keys that
 * halves the time of the whole check.
 */
function prefetch(operations: readonly Operation[]): number {
  let sum = 0;
  for (let at = 0; at < operations.length; at++) sum += operations[at].call + operations[at].outcome.length;
  for (let at = 0; at < operations.length; at++) {
    const { input } = operations[at];
    if (isList(input) && input[0] === null) sum++;
  }
  return sum;
}

/** The operations that matter, numbered in the order of their calls, with values as small integers. */
export class Columns {
  count = 0;
  /** The index among the given operations. */
  readonly source: Int32Array;
  readonly call: Int32Array;
  readonly ret: Int32Array;
  readonly needs: Int32Array;
  readonly refuses: Int32Array;
  readonly writes: Int32Array;
  /** The values that the register may hold at first. */
  readonly starts: number[];
  /** By value: the position after which it is unneeded. */
  readonly until: Int32Array;
  /** By value: the last known operation that needs it, if the value can arise only once. Otherwise `none`. */
  readonly lastNeeder: Int32Array;

  /**
   * With `from`, forgets what was called before that position, in a way that can only add orders: the register starts
   * with any value written by then, and operations open across it have unknown outcomes.
   */
  constructor(operations: readonly Operation[], register: Register, from = 0) {
    const size = operations.length;
    const cells = new Int32Array(6 * size);
    const column = (nth: number) => cells.subarray(nth * size, (nth + 1) * size);
    [this.source, this.call, this.ret] = [column(0), column(1), column(2)];
    [this.needs, this.refuses, this.writes] = [column(3), column(4), column(5)];

    const numbering = new Numbering();
    const starts = new Set([numbering.of(register.initial) + 1]);
    prefetch(operations);
    this.fill(operations, register, from, numbering, starts);
    this.until = new Int32Array(numbering.values.length + 1).fill(none);
    this.lastNeeder = this.until.slice();
    this.survey(starts);
    this.starts = [...new Set([...starts].map((value) => (this.until[value] === none ? unneeded : value)))];
  }

  private fill(
    operations: readonly Operation[],
    register: Register,
    from: number,
    values: Numbering,
    starts: Set<number>,
  ) {
    for (let index = 0; index < operations.length; index++) {
      const operation = operations[index];
      const access = register.access(operation);
      if (access === undefined) continue;
      const needs = access.needs === undefined ? none : values.of(access.needs) + 1;
      let writes = access.writes === undefined ? none : values.of(access.writes) + 1;
      if (writes === needs) writes = none;
      let ret = operation.outcome === 'info' ? never : operation.return!;
      if (ret < from) {
        if (writes !== none) starts.add(writes);
        continue;
      }
      if (operation.call < from) ret = never;
      if (ret === never && writes === none) continue;
      const op = this.count++;
      this.source[op] = index;
      this.call[op] = operation.call;
      this.ret[op] = ret;
      this.needs[op] = needs;
      this.refuses[op] = access.refuses === undefined ? none : values.of(access.refuses) + 1;
      this.writes[op] = writes;
    }
  }

  private survey(starts: Set<number>): void {
    const { ret, needs, refuses, writes, until, lastNeeder } = this;
    const origins = new Int32Array(until.length);
    const leadsTo = new Map<number, number[]>();
    for (const value of starts) origins[value]++;
    for (let op = 0; op < this.count; op++) {
      if (writes[op] !== none) origins[writes[op]]++;
      const seen = needs[op] === none ? refuses[op] : needs[op];
      if (seen === none) continue;
      if (ret[op] !== never) {
        until[seen] = Math.max(until[seen], ret[op]);
        if (needs[op] !== none) lastNeeder[seen] = op;
      } else if (!leadsTo.get(writes[op])?.push(seen)) {
        leadsTo.set(writes[op], [seen]);
      }
    }
    for (let value = 0; value < origins.length; value++) if (origins[value] > 1) lastNeeder[value] = none;

    // A value matters for as long as any to which an unknown CAS leads from it. Latest first, each is raised once.
    const rising = [...leadsTo.keys()].sort((a, b) => until[a] - until[b]);
    for (let value; (value = rising.pop()) !== undefined;) {
      for (const earlier of leadsTo.get(value) ?? []) {
        if (until[earlier] >= until[value]) continue;
        until[earlier] = until[value];
        rising.push(earlier);
      }
      leadsTo.delete(value);
    }
  }
}
