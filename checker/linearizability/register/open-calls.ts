import { none, type RegisterColumns } from './columns.ts';

/** Thirty bits make a small integer in every build of V8. */
const wordSize = 30;

/** A set of open calls, a bit for each. */
export type Bits = number[];

/** The calls with known outcomes that have not returned yet. Each borrows a bit for as long as it is open. */
export class OpenCalls {
  /** Earliest return first. */
  readonly ops: number[] = [];
  /** Reads and mismatches. */
  readonly readers: Bits = [0];
  /** Writes that ask nothing of the value that they replace. */
  readonly blind: Bits = [0];
  readonly cas: Bits = [0];
  /** By value: how many open CASes need it. */
  readonly casFrom: Int32Array;
  /** By operation: where its bit is. */
  readonly word: Int32Array;
  readonly bit: Int32Array;

  constructor(private readonly columns: RegisterColumns) {
    this.casFrom = new Int32Array(columns.values + 1);
    this.word = new Int32Array(columns.count);
    this.bit = new Int32Array(columns.count);
  }

  has(bits: Bits, op: number): boolean {
    return (bits[this.word[op]] & this.bit[op]) !== 0;
  }

  add(op: number): void {
    const { ops, readers, blind, cas } = this;
    const { ret } = this.columns;
    let at = ops.push(op) - 1;
    for (; at > 0 && ret[ops[at - 1]] > ret[op]; at--) ops[at] = ops[at - 1];
    ops[at] = op;

    let word = 0;
    while (word < cas.length && (readers[word] | blind[word] | cas[word]) === 2 ** wordSize - 1) word++;
    if (word === cas.length) for (const bits of [readers, blind, cas]) bits.push(0);
    const taken = readers[word] | blind[word] | cas[word];
    this.word[op] = word;
    this.bit[op] = ~taken & (taken + 1);
    this.toggle(op, 1);
  }

  removeFirst(): void {
    this.toggle(this.ops.shift()!, -1);
  }

  private toggle(op: number, change: number): void {
    const { needs, writes } = this.columns;
    const kind = writes[op] === none ? this.readers : needs[op] === none ? this.blind : this.cas;
    kind[this.word[op]] ^= this.bit[op];
    if (kind === this.cas) this.casFrom[needs[op]] += change;
  }
}
