// The quick way to a pass for the model cas-register: from the rows of a history's table to a verified order, without
// an object for any operation. It never refuses anything. A key that it cannot pass is judged in the usual way.
import type { Value } from '../../history/history.ts';
import * as layout from '../../history/table.ts';
import { outcomes, type OperationTable } from '../../history/table.ts';
import { equal, Numbering } from '../../history/values.ts';
import type { QuickPass } from '../procedure.ts';
import { RegisterColumns, never, none } from '../register/columns.ts';
import { greedySearch } from '../register/greedy-search.ts';
import type { Budget } from '../search/budget.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { absentCode, cell, cellsPerRow, nullCode } = layout;
const [infoCode, okCode] = [outcomes.indexOf('info'), outcomes.indexOf('ok')];

export class RegisterTable {
  private readonly read: number;
  private readonly write: number;
  private readonly cas: number;
  /** Only written, so that the compiler keeps the reads of `prefetch`. */
  fetched = 0;

  constructor(
    private readonly table: OperationTable,
    private readonly initial: Value,
    private readonly isMismatch: (error: Value | undefined) => boolean,
  ) {
    [this.read, this.write, this.cas] = ['read', 'write', 'cas'].map((f) => table.encode(f));
  }

  pass(rows: Int32Array, budget: Budget): QuickPass | 'no-order-found' | undefined {
    budget.spend(rows.length >> 3);
    this.prefetch(rows);
    const columns = new RegisterColumns(rows.length);
    const values = new Numbering();
    const start = values.of(this.initial) + 1;
    if (!this.fill(columns, rows, values)) return undefined;
    const order = greedySearch(columns.complete(values.values.length, new Set([start])), budget);
    if (order === undefined) return 'no-order-found';
    const calls = new Int32Array(order.length);
    const observations = this.replay(order, rows, calls);
    return observations >= 0 && this.hasAllRequired(order, rows) ? { calls, observations } : undefined;
  }

  /**
   * The rows of one key lie scattered among those of all the others. A loop that does nothing but touch them lets the
   * processor fetch many at once, where one that works on them waits for each in turn.
   */
  private prefetch(rows: Int32Array): void {
    const { cells } = this.table;
    let sum = 0;
    for (let nth = 0; nth < rows.length; nth++) {
      sum ^= cells[rows[nth] * cellsPerRow] ^ cells[rows[nth] * cellsPerRow + cell.outputSecond];
    }
    this.fetched = sum;
  }

  /** Returns false at an operation that is not a plain read, write or CAS, which the model may want to refuse. */
  private fill(columns: RegisterColumns, rows: Int32Array, values: Numbering): boolean {
    const { table, read, write, cas } = this;
    const { cells } = table;
    const nullNumber = values.of(null) + 1;
    const numberOf = (first: number, second: number) =>
      first === nullCode && second === absentCode ? nullNumber : values.of(table.decodeBoth(first, second)) + 1;
    for (let nth = 0; nth < rows.length; nth++) {
      const at = rows[nth] * cellsPerRow;
      const f = cells[at + cell.f];
      const outcome = cells[at + cell.outcome];
      const input = cells[at + cell.input];
      const second = cells[at + cell.inputSecond];
      const output = cells[at + cell.output];
      let needs = none;
      let refuses = none;
      let writes = none;
      if (f === read) {
        if (outcome !== okCode) continue;
        needs = numberOf(output, cells[at + cell.outputSecond]);
      } else if (f === write) {
        if (input < 0 && output !== input && (table.decode(input) ?? null) === null) return false;
        if (outcome !== okCode && outcome !== infoCode) continue;
        writes = numberOf(input, second);
      } else if (f !== cas || second === absentCode || table.decode(output) === false) {
        return false;
      } else if (outcome === okCode || outcome === infoCode) {
        needs = numberOf(input, absentCode);
        writes = numberOf(second, absentCode);
      } else if (this.isMismatch(table.decode(cells[at + cell.error]))) {
        refuses = numberOf(input, absentCode);
      } else continue;
      const end = outcome === infoCode ? never : cells[at + cell.return];
      columns.add(nth, cells[at + cell.call], end, needs, refuses, writes);
    }
    return true;
  }

  /** Whether the operation certainly happened, and so must have a place in every order. */
  private isRequired(at: number): boolean {
    const { cells } = this.table;
    const outcome = cells[at + cell.outcome];
    if (outcome === okCode || outcome === infoCode) return outcome === okCode;
    return cells[at + cell.f] === this.cas && this.isMismatch(this.table.decode(cells[at + cell.error]));
  }

  /**
   * The verifier: replays the order on the values themselves, sharing nothing with the search or its columns. Fills
   * `calls`, and returns how many operations saw the state, or -1 if the order is wrong.
   */
  private replay(order: readonly number[], rows: Int32Array, calls: Int32Array): number {
    const { table, read, write } = this;
    const { cells } = table;
    let value = this.initial;
    let latestCall = -1;
    let observations = 0;
    for (let step = 0; step < order.length; step++) {
      const at = rows[order[step]] * cellsPerRow;
      const f = cells[at + cell.f];
      const outcome = cells[at + cell.outcome];
      if (outcome !== infoCode) {
        if (!this.isRequired(at) || cells[at + cell.return] < latestCall) return -1;
        if (f !== write) observations++;
      }
      latestCall = Math.max(latestCall, (calls[step] = cells[at + cell.call]));
      if (f === write) {
        value = table.decodeBoth(cells[at + cell.input], cells[at + cell.inputSecond]);
      } else if (f === read) {
        if (!equal(value, table.decodeBoth(cells[at + cell.output], cells[at + cell.outputSecond]))) return -1;
      } else {
        const swapped = outcome === okCode || outcome === infoCode;
        if (equal(value, table.decode(cells[at + cell.input])!) !== swapped) return -1;
        if (swapped) value = table.decode(cells[at + cell.inputSecond])!;
      }
    }
    return observations;
  }

  /** The rest of the verifier: no operation happens twice, and none that is required is left out. */
  private hasAllRequired(order: readonly number[], rows: Int32Array): boolean {
    const placed = new Uint8Array(rows.length);
    for (let step = 0; step < order.length; step++) if (placed[order[step]]++) return false;
    for (let nth = 0; nth < rows.length; nth++) {
      if (!placed[nth] && this.isRequired(rows[nth] * cellsPerRow)) return false;
    }
    return true;
  }
}
