import { BadHistory, type Event, type FaultMark, type History, type Operation, type Value } from './history.ts';
import { equal, isPair, shown } from './values.ts';

/** `:ok` and `OK` are `ok`. */
export function plainWord(word: string): string {
  return word.trim().replace(/^:/, '').toLowerCase();
}

function isType(type: unknown): type is Event['type'] {
  return type === 'invoke' || type === 'ok' || type === 'fail' || type === 'info';
}

/** Nanoseconds outgrow a double, so programs write them as large integers or as text. */
function timeOf(time: Value | undefined): number | undefined {
  return typeof time === 'bigint' || (typeof time === 'string' && /^\d+$/.test(time)) ? Number(time) : undefined;
}

function samePair(a: Value, b: Value): boolean {
  return isPair(a) && isPair(b) && a[0] === b[0] && a[1] === b[1];
}

function missing(field: string, found: unknown, expected: string, line: number): BadHistory {
  const problem = found === undefined ? `the event has no "${field}"` : `the event's "${field}" is ${shown(found)}`;
  return new BadHistory(`${problem}; it must be ${expected}`, line);
}

/** Joins each call to its return, one event at a time. */
export class Pairing {
  readonly history = { operations: [] as Operation[], marks: [] as FaultMark[], warnings: [] as string[] };
  /** The open call of each process. A Map that loses and regains its entries keeps rebuilding itself, so they stay. */
  private readonly open = new Map<number | string, { operation: Operation | undefined }>();
  private index = 0;

  /** Takes what a reader found, which may be anything. */
  add(found: unknown, line: number): void {
    if (typeof found !== 'object' || found === null || Array.isArray(found)) {
      throw new BadHistory(`expected an event with "process", "type" and "f", but found ${shown(found)}`, line);
    }
    const event = found as Partial<Record<keyof Event, Value>>;
    const { process, key, value = null, error } = event;
    let { type, f } = event;
    const time = typeof event.time === 'number' ? event.time : timeOf(event.time);
    const index = this.index++;
    if (typeof process !== 'number' && typeof process !== 'string') {
      throw missing('process', process, 'a number or a name', line);
    }
    if (typeof f === 'string' && f[0] === ':') f = f.slice(1);
    if (typeof process === 'string' && plainWord(process) === 'nemesis') {
      this.history.marks.push({ index, time, f: typeof f === 'string' ? f : shown(f ?? null), value });
      return;
    }
    if (!isType(type) && typeof type === 'string') type = plainWord(type);
    if (!isType(type)) throw missing('type', event.type, 'invoke, ok, fail or info', line);
    if (typeof f !== 'string') throw missing('f', f, 'the name of an operation', line);

    let slot = this.open.get(process);
    if (slot === undefined) this.open.set(process, (slot = { operation: undefined }));
    const { operation } = slot;
    if (type === 'invoke') {
      if (operation !== undefined) {
        throw new BadHistory(
          `process ${shown(process)} calls again while its call on line ${operation.line} is open; ` +
            'end that call with ok, fail or info, or give each concurrent client its own process',
          line,
        );
      }
      slot.operation = {
        call: index,
        return: undefined,
        calledAt: time,
        returnedAt: undefined,
        line,
        process,
        f,
        key: key ?? null,
        input: value,
        output: null,
        outcome: 'info',
        error: undefined,
      };
      this.history.operations.push(slot.operation);
      return;
    }
    if (operation === undefined) {
      throw new BadHistory(
        `process ${shown(process)} returns (${type}) without a call; an invoke must come first`,
        line,
      );
    }
    if (f !== operation.f && plainWord(f) !== plainWord(operation.f)) {
      throw new BadHistory(
        `this ${shown(f)} returns from a call of ${shown(operation.f)} on line ${operation.line}`,
        line,
      );
    }
    if (key !== undefined && key !== null && !equal(key, operation.key)) {
      throw new BadHistory(
        `this return has the key ${shown(key)}, but its call on line ${operation.line} has ${shown(operation.key)}`,
        line,
      );
    }
    operation.return = index;
    operation.returnedAt = time;
    // Most returns repeat their call's pair, and one copy of it is enough.
    operation.output = samePair(value, operation.input) ? operation.input : value;
    operation.outcome = type;
    operation.error = error;
    slot.operation = undefined;
  }
}

/** The history that these events make, in the order given. Throws `BadHistory` where they do not pair up. */
export function historyOf(events: Iterable<Event>): History {
  const pairing = new Pairing();
  let line = 0;
  for (const event of events) pairing.add(event, ++line);
  return pairing.history;
}
