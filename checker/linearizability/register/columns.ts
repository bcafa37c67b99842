import type { Operation, Value } from '../../history/history.ts';
import { Numbering } from '../../history/values.ts';

/** What an operation does to a register. A read needs a value, a write writes one, a CAS does both. */
export interface RegisterEffect {
  needs: Value | undefined;
  /** A mismatch saw any value but this one. */
  refuses: Value | undefined;
  writes: Value | undefined;
}

/** A model whose whole state is one value that operations compare and replace. */
export interface Register {
  initial: Value;
  /** What the operation does if it takes effect; nothing for a plain failure or an unanswered read. */
  access(operation: Operation): RegisterEffect | undefined;
}

/** In a column of values: the operation has none. */
export const none = -1;
/** Stands for every value that no operation can tell from another any more. */
export const unneeded = 0;
/** The return of an operation with an unknown outcome. */
export const never = 2 ** 31 - 1;

/** The operations that matter, numbered in the order of their calls, with values as integers from 1. */
export class RegisterColumns {
  count = 0;
  /** The highest value. */
  values = 0;
  /** The values that the register may hold at first. */
  starts: number[] = [];
  /** The index among the given operations. */
  readonly source: Int32Array;
  readonly call: Int32Array;
  readonly ret: Int32Array;
  readonly needs: Int32Array;
  readonly refuses: Int32Array;
  readonly writes: Int32Array;
  /** By value: the last known operation that needs it, if the value can arise only once. Otherwise `none`. */
  readonly lastNeeder: Int32Array;
  /** By value: whether it can arise never (0), once (1) or more often (2). */
  private readonly origins: Uint8Array;

  /** Empty columns with room for `capacity` operations. Fill them with `startWith` and `add`, and then set `values`. */
  constructor(readonly capacity: number) {
    const cells = new Int32Array(6 * (capacity + 1));
    const column = (nth: number) => cells.subarray(nth * (capacity + 1), (nth + 1) * (capacity + 1));
    [this.source, this.call, this.ret] = [column(0), column(1), column(2)];
    [this.needs, this.refuses, this.writes] = [column(3), column(4), column(5)];
    this.origins = new Uint8Array(2 * capacity + 3);
    this.lastNeeder = new Int32Array(this.origins.length).fill(none);
  }

  /**
   * With `from`, forgets what was called before that position, in a way that can only add orders: the register starts
   * with any value written by then, and operations open across it have unknown outcomes.
   */
  static of(operations: readonly Operation[], register: Register, from = 0): RegisterColumns {
    const columns = new RegisterColumns(operations.length);
    const values = new Numbering();
    const numberOf = (value: Value | undefined) => (value === undefined ? none : values.of(value) + 1);
    const starts = new Set([numberOf(register.initial)]);
    for (let index = 0; index < operations.length; index++) {
      const operation = operations[index];
      const access = register.access(operation);
      if (access === undefined) continue;
      const needs = numberOf(access.needs);
      const writes = numberOf(access.writes);
      const ret = operation.outcome === 'info' ? never : operation.return!;
      if (ret >= from) {
        columns.add(
          index,
          operation.call,
          operation.call < from ? never : ret,
          needs,
          numberOf(access.refuses),
          writes,
        );
      } else if (writes !== none && writes !== needs) starts.add(writes);
    }
    for (const value of starts) columns.startWith(value);
    columns.values = values.values.length;
    return columns;
  }

  /** Makes room for the operations of another key. */
  clear(): void {
    this.origins.fill(0, 0, this.values + 1);
    this.lastNeeder.fill(none, 0, this.values + 1);
    this.count = this.values = 0;
    this.starts = [];
  }

  startWith(value: number): void {
    this.starts.push(value);
    this.mayArise(value);
  }

  /** An operation with an unknown outcome that changes nothing is left out. */
  add(source: number, call: number, ret: number, needs: number, refuses: number, writes: number): void {
    if (writes === needs) writes = none;
    if (writes !== none) this.mayArise(writes);
    else if (ret === never) return;
    const op = this.count++;
    this.source[op] = source;
    this.call[op] = call;
    this.ret[op] = ret;
    this.needs[op] = needs;
    this.refuses[op] = refuses;
    this.writes[op] = writes;
    if (needs !== none && ret !== never && this.origins[needs] < 2) this.lastNeeder[needs] = op;
  }

  private mayArise(value: number): void {
    if (this.origins[value] < 2 && ++this.origins[value] === 2) this.lastNeeder[value] = none;
  }
}

/** By value: the position after which it is unneeded. */
export function neededUntil({ count, values, ret, needs, refuses, writes }: RegisterColumns): Int32Array {
  const until = new Int32Array(values + 1).fill(none);
  const leadsTo = new Map<number, number[]>();
  for (let op = 0; op < count; op++) {
    const seen = needs[op] === none ? refuses[op] : needs[op];
    if (seen === none) continue;
    if (ret[op] !== never) until[seen] = Math.max(until[seen], ret[op]);
    else if (!leadsTo.get(writes[op])?.push(seen)) leadsTo.set(writes[op], [seen]);
  }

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
  return until;
}
