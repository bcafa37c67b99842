import { BadHistory, type Event, type FaultMark, type History, type Value } from './history.ts';
import { IgnoredFields } from './ignored-fields.ts';
import { tableHistory } from './table-history.ts';
import * as layout from './table.ts';
import { isScalarPair, OperationTable, outcomes } from './table.ts';
import { TimeOrder } from './time-order.ts';
import { looksLikeTransaction, transactionAdvice } from './transactions.ts';
import { equal, Numbering, shown } from './values.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { absentCode, calledAtCell, cell, cellsPerRow, nullCode, returnedAtCell, timesPerRow } = layout;

/** Ignored fields are looked for in this many operations, and after that only where the value is missing. */
const sampledOperations = 1000;

/** `:ok` and `OK` are `ok`. */
export function plainWord(word: string): string {
  return word.trim().replace(/^:/, '').toLowerCase();
}

export const isNemesis = (process: unknown): boolean => typeof process === 'string' && plainWord(process) === 'nemesis';

function isType(type: unknown): type is Event['type'] {
  return type === 'invoke' || type === 'ok' || type === 'fail' || type === 'info';
}

/** Nanoseconds outgrow a double, so programs write them as large integers or as text. Others write a date. */
function timeOf(time: Value | undefined): number | undefined {
  if (typeof time !== 'string') return typeof time === 'bigint' ? Number(time) : undefined;
  if (/^\d+(\.\d+)?$/.test(time)) return Number(time);
  const [, date, fraction = '0', zone] =
    /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(\.\d+)? ?(Z|[+-][\d:]+)?$/.exec(time) ?? [];
  return (date && Date.parse(date + (zone ?? 'Z')) * 1e6 + Number(fraction) * 1e9) || undefined;
}

function missing(field: string, found: unknown, expected: string, line: number): BadHistory {
  const problem = found === undefined ? `the event has no "${field}"` : `the event's "${field}" is ${shown(found)}`;
  return new BadHistory(`${problem}; it must be ${expected}`, line);
}

/** A client's event, with its values as codes of the table. One object is filled anew for each event. */
export class CodedEvent {
  /** `NaN` if it has none. */
  time = NaN;
  /** An index into `outcomes`, or -1 for an invoke. */
  outcome = -1;
  process = absentCode;
  client = absentCode;
  f = absentCode;
  key = absentCode;
  value = absentCode;
  valueSecond = absentCode;
  error = absentCode;
}

/** Joins each call to its return, one event at a time. */
export class Pairing {
  readonly table = new OperationTable();
  readonly warnings: string[] = [];
  cutShort: string | undefined;
  private readonly ignored = new IgnoredFields();
  private readonly timeOrder = new TimeOrder();
  private readonly marks: FaultMark[] = [];
  private readonly processes = new Numbering();
  /** For each process, the row of its open call, or -1. */
  private readonly openRows: number[] = [];
  private readonly coded = new CodedEvent();
  private index = 0;

  history(): History {
    const { table, marks, warnings, cutShort } = this;
    this.ignored.refuseMisnamed(table);
    this.timeOrder.refuseStepBack();
    return tableHistory(table, cutShort ? { marks, warnings: [...warnings, cutShort], cutShort } : { marks, warnings });
  }

  /** Takes what a reader found, which may be anything. */
  add(found: unknown, line: number): void {
    if (typeof found !== 'object' || found === null || Array.isArray(found)) {
      throw new BadHistory(`expected an event with "process", "type" and "f", but found ${shown(found)}`, line);
    }
    const event = found as Partial<Record<keyof Event, Value>>;
    const { process, key, value, error } = event;
    let { type, f } = event;
    const time = typeof event.time === 'number' ? event.time : timeOf(event.time);
    if (typeof process !== 'number' && typeof process !== 'string') {
      throw missing('process', process, 'a number or a name', line);
    }
    if (typeof f === 'string' && f[0] === ':') f = f.slice(1);
    if (isNemesis(process)) {
      this.marks.push({
        index: this.index++,
        time,
        f: typeof f === 'string' ? f : shown(f ?? null),
        value: value ?? null,
      });
      return;
    }
    if (!isType(type) && typeof type === 'string') type = plainWord(type);
    if (!isType(type)) throw missing('type', event.type, 'invoke, ok, fail or info', line);
    if (typeof f !== 'string') {
      const advice = looksLikeTransaction(value) ? `, such as "txn"; ${transactionAdvice}` : '';
      throw missing('f', f, `the name of an operation${advice}`, line);
    }

    const { coded, table } = this;
    if (value === undefined || table.count < sampledOperations) this.ignored.note(event, line);
    const paired = value !== undefined && isScalarPair(value);
    coded.time = time ?? NaN;
    coded.outcome = type === 'invoke' ? -1 : outcomes.indexOf(type);
    coded.process = table.encode(process);
    coded.client = typeof event.client === 'string' ? table.encode(event.client) : absentCode;
    coded.f = table.encode(f);
    coded.key = table.encode(key);
    coded.value = table.encode(paired ? value[0] : value);
    coded.valueSecond = paired ? table.encode(value[1] ?? null) : absentCode;
    coded.error = table.encode(error);
    this.addCoded(coded, line);
  }

  /** Takes an event whose fields are known to be of the right kinds. */
  addCoded(event: CodedEvent, line: number): void {
    const { table, openRows } = this;
    const slot = this.processes.of(table.decode(event.process)!);
    if (slot === openRows.length) openRows.push(-1);
    const open = openRows[slot];
    if (event.outcome < 0) {
      if (open >= 0) throw this.busy(event, open, line);
      const client = table.decode(event.client);
      if (typeof client === 'string') table.clients.set(table.decode(event.process), client);
      const row = table.addRow(event.key);
      const { cells, times } = table;
      const at = row * cellsPerRow;
      cells[at + cell.call] = this.index++;
      cells[at + cell.return] = -1;
      cells[at + cell.line] = line;
      cells[at + cell.process] = event.process;
      cells[at + cell.f] = event.f;
      cells[at + cell.error] = absentCode;
      cells[at + cell.input] = event.value;
      cells[at + cell.inputSecond] = event.valueSecond;
      cells[at + cell.output] = nullCode;
      cells[at + cell.outputSecond] = absentCode;
      times[row * timesPerRow + calledAtCell] = event.time;
      times[row * timesPerRow + returnedAtCell] = NaN;
      this.timeOrder.note(event.time, line);
      openRows[slot] = row;
      return;
    }
    const { cells, times } = table;
    const at = open * cellsPerRow;
    if (open < 0 || event.f !== cells[at + cell.f] || (event.key !== table.keys[open] && event.key !== absentCode))
      this.refuseStrayReturn(event, open, line);
    cells[at + cell.return] = this.index++;
    cells[at + cell.outcome] = event.outcome;
    cells[at + cell.error] = event.error;
    cells[at + cell.output] = event.value;
    cells[at + cell.outputSecond] = event.valueSecond;
    times[open * timesPerRow + returnedAtCell] = event.time;
    // A return that is a copy of its call repeats that time.
    if (event.time !== times[open * timesPerRow + calledAtCell]) this.timeOrder.note(event.time, line);
    table.returns[event.outcome]++;
    openRows[slot] = -1;
  }

  private busy({ process }: CodedEvent, open: number, line: number): BadHistory {
    const { table } = this;
    return new BadHistory(
      `process ${shown(table.decode(process))} calls again while its call on line ${table.operationAt(open).line} is open; ` +
        'end that call with ok, fail or info, or give each concurrent client its own process',
      line,
    );
  }

  /** Throws unless the return belongs to the open call, whose codes may differ from its own for equal values. */
  private refuseStrayReturn(event: CodedEvent, open: number, line: number): void {
    const { table } = this;
    if (open < 0) {
      throw new BadHistory(
        `process ${shown(table.decode(event.process))} returns (${outcomes[event.outcome]}) without a call; an invoke must come first`,
        line,
      );
    }
    const operation = table.operationAt(open);
    const [f, key] = [table.decode(event.f) as string, table.decode(event.key) ?? null];
    if (f !== operation.f && plainWord(f) !== plainWord(operation.f)) {
      throw new BadHistory(
        `this ${shown(f)} returns from a call of ${shown(operation.f)} on line ${operation.line}`,
        line,
      );
    }
    if (key !== null && !equal(key, operation.key)) {
      throw new BadHistory(
        `this return has the key ${shown(key)}, but its call on line ${operation.line} has ${shown(operation.key)}`,
        line,
      );
    }
  }
}

/** The history that these events make, in the order given. Throws `BadHistory` where they do not pair up. */
export function historyOf(events: Iterable<Event>): History {
  const pairing = new Pairing();
  let line = 0;
  for (const event of events) pairing.add(event, ++line);
  return pairing.history();
}
