// The quick way to a verdict for the model cas-register: from the rows of a history's table to a verified order, or to
// a window that has none, without an object for each operation. A key that it cannot decide is judged in the usual way.
import type { Value } from '../../history/history.ts';
import * as layout from '../../history/table.ts';
import { outcomes, type OperationTable } from '../../history/table.ts';
import { equal, Numbering } from '../../history/values.ts';
import type { QuickSearch } from '../procedure.ts';
import * as register from '../register/columns.ts';
import { RegisterColumns, type Register } from '../register/columns.ts';
import { RegisterEffects } from '../register/effects.ts';
import { GreedySearch } from '../register/greedy-search.ts';
import { searchInWindows } from '../register/procedure.ts';
import { hasWindows } from '../register/window-search.ts';
import type { Budget } from '../search/budget.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { never, none } = register;
const { absentCode, cellsPerRow, returnedAtCell, timesPerRow } = layout;
const { call: callCell, return: returnCell, outcome: outcomeCell, f: fCell, error: errorCell } = layout.cell;
const {
  input: inputCell,
  inputSecond: inputSecondCell,
  output: outputCell,
  outputSecond: outputSecondCell,
} = layout.cell;
const [infoCode, okCode] = [outcomes.indexOf('info'), outcomes.indexOf('ok')];
const oneIfOk = outcomes.map((outcome) => Number(outcome === 'ok'));

export class RegisterTable {
  private readonly read: number;
  private readonly write: number;
  private readonly cas: number;
  /** These three are made for the largest key so far, and used again for each other. */
  private columns = new RegisterColumns(0);
  private search = new GreedySearch(this.columns);
  private placed = new Uint8Array(0);

  constructor(
    private readonly table: OperationTable,
    private readonly register: Register,
    private readonly isMismatch: (error: Value | undefined) => boolean,
  ) {
    [this.read, this.write, this.cas] = ['read', 'write', 'cas'].map((f) => table.encode(f));
  }

  decide(rows: Int32Array, budget: Budget): ReturnType<QuickSearch> {
    budget.spend(rows.length >> 3);
    const required = this.countSuccesses(rows) + this.countMismatches(rows);
    this.makeRoom(rows.length);
    const { columns } = this;
    const values = new Numbering();
    columns.startWith(values.of(this.register.initial) + 1);
    const filled = this.fill(rows, values);
    columns.values = values.values.length;
    if (!filled) return undefined;
    const isWhole = this.search.run(budget) !== undefined;
    if (!isWhole && !hasWindows(rows.length)) return 'no-order-found';
    const start = this.search.takeOrder();
    const order = isWhole ? start : searchInWindows(this.effectsOf(rows, values), start, budget);
    if (!(order instanceof Int32Array)) return order;
    const calls = new Int32Array(order.length);
    const observations = this.replay(order, rows, calls, required);
    return observations >= 0 ? { calls, observations } : undefined;
  }

  private makeRoom(size: number): void {
    if (size > this.columns.capacity) {
      // Keys come from the smallest to the largest.
      this.columns = new RegisterColumns(Math.max(size, 2 * this.columns.capacity));
      this.search = new GreedySearch(this.columns);
      this.placed = new Uint8Array(this.columns.capacity);
    } else {
      this.columns.clear();
      this.placed.fill(0, 0, size);
    }
  }

  /**
   * This comes first and has no branch, because the rows of one key lie scattered among those of all the others. The
   * processor can then fetch many at once, where a loop that works on them would wait for each in turn.
   */
  private countSuccesses(rows: Int32Array): number {
    const { cells } = this.table;
    let count = 0;
    for (let nth = 0; nth < rows.length; nth++) count += oneIfOk[cells[rows[nth] * cellsPerRow + outcomeCell]];
    return count;
  }

  private countMismatches(rows: Int32Array): number {
    const { cells } = this.table;
    let count = 0;
    for (let nth = 0; nth < rows.length; nth++) {
      const at = rows[nth] * cellsPerRow;
      if (cells[at + errorCell] !== absentCode && this.mismatched(at)) count++;
    }
    return count;
  }

  /** Whether the row is a CAS that failed because it saw another value. */
  private mismatched(at: number): boolean {
    const { cells } = this.table;
    const outcome = cells[at + outcomeCell];
    if (outcome === okCode || outcome === infoCode || cells[at + fCell] !== this.cas) return false;
    return this.isMismatch(this.table.decode(cells[at + errorCell]));
  }

  /** Returns false at an operation that is not a plain read, write or CAS, which the model may want to refuse. */
  private fill(rows: Int32Array, values: Numbering): boolean {
    const { table, columns, read, write, cas } = this;
    const { cells } = table;
    for (let nth = 0; nth < rows.length; nth++) {
      const at = rows[nth] * cellsPerRow;
      const f = cells[at + fCell];
      const outcome = cells[at + outcomeCell];
      const output = cells[at + outputCell];
      let needs = none;
      let refuses = none;
      let writes = none;
      if (f === read) {
        if (outcome !== okCode) continue;
        needs = values.of(table.decodeBoth(output, cells[at + outputSecondCell])) + 1;
      } else {
        const input = cells[at + inputCell];
        const second = cells[at + inputSecondCell];
        const mayHaveHappened = outcome === okCode || outcome === infoCode;
        if (f === write) {
          if (input < 0 && output !== input && (table.decode(input) ?? null) === null) return false;
          if (!mayHaveHappened) continue;
          writes = values.of(table.decodeBoth(input, second)) + 1;
        } else if (f !== cas || second === absentCode || (output < 0 && table.decode(output) === false)) {
          return false;
        } else if (mayHaveHappened) {
          needs = values.of(table.decodeBoth(input, absentCode)) + 1;
          writes = values.of(table.decodeBoth(second, absentCode)) + 1;
        } else if (cells[at + errorCell] !== absentCode && this.mismatched(at)) {
          refuses = values.of(table.decodeBoth(input, absentCode)) + 1;
        } else continue;
      }
      columns.add(
        nth,
        cells[at + callCell],
        outcome === infoCode ? never : cells[at + returnCell],
        needs,
        refuses,
        writes,
      );
    }
    return true;
  }

  /** For rows that `fill` has taken. Unlike the columns, the effects hold the operations that failed too. */
  private effectsOf(rows: Int32Array, values: Numbering): RegisterEffects {
    const { table, read, write } = this;
    const { cells, times } = table;
    const source = {
      size: rows.length,
      operationAt: (op: number) => table.operationAt(rows[op]),
      returnedAt: (op: number) => times[rows[op] * timesPerRow + returnedAtCell],
    };
    const effects = new RegisterEffects(source, this.register, values);
    const numberOf = (first: number, second: number) => values.of(table.decodeBoth(first, second)) + 1;
    for (let op = 0; op < rows.length; op++) {
      const at = rows[op] * cellsPerRow;
      const [f, outcome] = [cells[at + fCell], cells[at + outcomeCell]];
      const [input, second] = [cells[at + inputCell], cells[at + inputSecondCell]];
      let [expected, intended] = [none, none];
      if (f === write) intended = numberOf(input, second);
      else if (f !== read) [expected, intended] = [numberOf(input, absentCode), numberOf(second, absentCode)];
      else if (outcome === okCode) expected = numberOf(cells[at + outputCell], cells[at + outputSecondCell]);
      const failure =
        outcome === okCode || outcome === infoCode ? undefined : this.mismatched(at) ? 'mismatch' : 'other';
      const ret = outcome === infoCode ? never : cells[at + returnCell];
      effects.set(op, cells[at + callCell], ret, expected, intended, failure);
    }
    return effects;
  }

  /**
   * The verifier: replays the order on the values themselves, and takes from the search only the rows that it names.
   * `required` operations certainly happened, and each must be there once. Fills `calls`, and returns how many
   * operations saw the state, or -1 if the order is wrong.
   */
  private replay(order: Int32Array, rows: Int32Array, calls: Int32Array, required: number): number {
    const { table, placed, read, write } = this;
    const { cells } = table;
    let value = this.register.initial;
    let latestCall = -1;
    let observations = 0;
    for (let step = 0; step < order.length; step++) {
      const nth = order[step];
      if (placed[nth]++ !== 0) return -1;
      const at = rows[nth] * cellsPerRow;
      const f = cells[at + fCell];
      const outcome = cells[at + outcomeCell];
      const failed = outcome !== okCode && outcome !== infoCode;
      if (outcome !== infoCode) {
        if (cells[at + returnCell] < latestCall || (failed && !this.mismatched(at))) return -1;
        required--;
        if (f !== write) observations++;
      }
      const call = (calls[step] = cells[at + callCell]);
      if (call > latestCall) latestCall = call;
      if (f === write) {
        value = table.decodeBoth(cells[at + inputCell], cells[at + inputSecondCell]);
        continue;
      }
      const seen =
        f === read
          ? table.decodeBoth(cells[at + outputCell], cells[at + outputSecondCell])
          : table.decodeBoth(cells[at + inputCell], absentCode);
      if ((seen === value || equal(seen, value)) === failed) return -1;
      if (f !== read && !failed) value = table.decodeBoth(cells[at + inputSecondCell], absentCode);
    }
    return required === 0 ? observations : -1;
  }
}
