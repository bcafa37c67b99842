import type { Operation, Outcome, Value } from './history.ts';
import { isPair } from './values.ts';

/**
 * A value is stored as a 32-bit code. An integer from 0 up is its own code, and any other value has a negative one.
 * Values with one code are equal, but equal values may have different codes.
 */
export const absentCode: number = -1;
export const nullCode: number = -2;

/** Where each field of an operation lies in its row. A pair of scalars takes two cells, and any other value the first. */
export const cell = {
  call: 0,
  /** -1 if the call never ended. */
  return: 1,
  line: 2,
  /** An index into `outcomes`. */
  outcome: 3,
  process: 4,
  f: 5,
  error: 6,
  input: 7,
  inputSecond: 8,
  output: 9,
  outputSecond: 10,
} as const;

/** A row with its two times takes 64 bytes, so fetching a row from anywhere in the table touches little memory. */
export const cellsPerRow = 16;
export const timesPerRow = 8;
export const calledAtCell = 6;
export const returnedAtCell = 7;

export const outcomes: readonly Outcome[] = ['info', 'ok', 'fail'];

/** Names repeat and are worth storing once. A history with more strings than this has unique values, which are not. */
const mostSharedStrings = 2 ** 16;

const isScalar = (value: Value) => typeof value !== 'object' || value === null;

/** Whether a value takes two cells. */
export const isScalarPair = (value: Value): value is readonly [Value, Value] => isPair(value) && value.every(isScalar);

/** The operations of a history in typed arrays, a row each, in the order of their calls. */
export class OperationTable {
  count = 0;
  /** How many calls have returned with each of `outcomes`. */
  readonly returns = [0, 0, 0];
  cells = new Int32Array(16 * cellsPerRow);
  /** The same memory as `cells`. `NaN` stands for a missing time. */
  times = new Float64Array(this.cells.buffer);
  /** Each row's key. It has a column of its own, so that sorting the rows by key reads little memory. */
  keys = new Int32Array(16);
  /** Whether `keys` holds more than one code. */
  hasSeveralKeys = false;
  /** The name of each process's client, where the history gives one. */
  readonly clients = new Map<Value | undefined, string>();
  private readonly values: (Value | undefined)[] = [undefined, null];
  private readonly sharedStrings = new Map<string, number>();

  encode(value: Value | undefined): number {
    if (value === undefined) return absentCode;
    if (value === null) return nullCode;
    if (typeof value === 'number' && value >= 0 && Object.is(value | 0, value)) return value;
    if (typeof value !== 'string' || value.length > 64) return -this.values.push(value);
    let code = this.sharedStrings.get(value);
    if (code === undefined) {
      code = -this.values.push(value);
      if (this.sharedStrings.size < mostSharedStrings) this.sharedStrings.set(value, code);
    }
    return code;
  }

  decode(code: number): Value | undefined {
    return code >= 0 ? code : this.values[~code];
  }

  /** The value in two cells. */
  decodeBoth(first: number, second: number): Value {
    if (second !== absentCode) return [this.decode(first)!, this.decode(second)!];
    return first >= 0 ? first : (this.values[~first] ?? null);
  }

  /** Adds a row of zeros with this key, and returns its number. The table's arrays may be new ones afterwards. */
  addRow(key: number): number {
    if (this.count * cellsPerRow === this.cells.length) {
      // Pages that are never written cost no memory, so growing by a large step only saves copying.
      const grown = new Int32Array(this.cells.length * (this.count < 2 ** 22 ? 4 : 2));
      grown.set(this.cells);
      this.cells = grown;
      this.times = new Float64Array(grown.buffer);
      const { keys } = this;
      this.keys = new Int32Array(grown.length / cellsPerRow);
      this.keys.set(keys);
    }
    this.keys[this.count] = key;
    if (key !== this.keys[0]) this.hasSeveralKeys = true;
    return this.count++;
  }

  /** New objects for all the operations. */
  operations(): Operation[] {
    const operations: Operation[] = [];
    for (let row = 0; row < this.count; row++) operations.push(this.operationAt(row));
    return operations;
  }

  /** A new object for the operation in a row. */
  operationAt(row: number): Operation {
    const { cells, times } = this;
    const at = row * cellsPerRow;
    const end = cells[at + cell.return];
    const calledAt = times[row * timesPerRow + calledAtCell];
    const returnedAt = times[row * timesPerRow + returnedAtCell];
    const input = this.decodeBoth(cells[at + cell.input], cells[at + cell.inputSecond]);
    // Most returns repeat their call's value, and one copy of it is enough.
    const repeats =
      cells[at + cell.output] === cells[at + cell.input] &&
      cells[at + cell.outputSecond] === cells[at + cell.inputSecond];
    const operation: Operation = {
      call: cells[at + cell.call],
      return: end < 0 ? undefined : end,
      calledAt: Number.isNaN(calledAt) ? undefined : calledAt,
      returnedAt: Number.isNaN(returnedAt) ? undefined : returnedAt,
      line: cells[at + cell.line],
      process: this.decode(cells[at + cell.process]) as number | string,
      f: this.decode(cells[at + cell.f]) as string,
      key: this.decode(this.keys[row]) ?? null,
      input,
      output: repeats ? input : this.decodeBoth(cells[at + cell.output], cells[at + cell.outputSecond]),
      outcome: outcomes[cells[at + cell.outcome]],
      error: this.decode(cells[at + cell.error]),
    };
    if (this.clients.size > 0 && this.clients.has(operation.process))
      operation.client = this.clients.get(operation.process);
    return operation;
  }
}
