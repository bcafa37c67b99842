import { BadHistory, type Operation, type Value } from '../../../checker/history/history.ts';
import { fieldsOf, isList, shown } from '../../../checker/history/values.ts';

/** One field of an event's value. `read` returns `undefined` for a value that is not valid. */
export interface EventField<Type> {
  expected: string;
  /** The field may come with the answer, so a call that did not succeed may lack it. */
  answer?: true;
  read(value: Value | undefined): Type | undefined;
}

export const name: EventField<string> = {
  expected: 'a name',
  read: (value) => (['string', 'number', 'bigint'].includes(typeof value) ? `${value as string}` : undefined),
};
export const amount: EventField<number> = {
  expected: 'a number from 0',
  read: (value) => (typeof value === 'number' && value >= 0 ? value : undefined),
};
export const flag: EventField<boolean> = {
  expected: 'true or false',
  read: (value) => (typeof value === 'boolean' ? value : undefined),
};
export const names: EventField<string[]> = {
  expected: 'a list of names',
  read(value) {
    const items = isList(value) ? value.map((item) => name.read(item)) : [undefined];
    return items.every((item) => item !== undefined) ? items : undefined;
  },
};
export const amounts: EventField<Map<string, number>> = {
  expected: 'an object of numbers',
  read(value) {
    if (typeof value !== 'object' || value === null || isList(value)) return undefined;
    const pairs = Object.entries(value);
    return pairs.every((pair): pair is [string, number] => typeof pair[1] === 'number') ? new Map(pairs) : undefined;
  },
};
export const oneOf = <const Word extends string>(...words: Word[]): EventField<Word> => ({
  expected: words.map((word) => `"${word}"`).join(' or '),
  read: (value) => words.find((word) => word === value),
});
export const optional = <Type>(field: EventField<Type>): EventField<Type | null> => ({
  expected: field.expected,
  read: (value) => (value === undefined || value === null ? null : field.read(value)),
});
export const answer = <Type>(field: EventField<Type>): EventField<Type | undefined> => ({ ...field, answer: true });

/** The fields of each `f`. A field called `key` is the event's own key, and the others are in its value. */
export type EventSchemas = Record<string, Record<string, EventField<unknown>>>;

/** What every operation has. A call that never ended has `Infinity` as its return. */
export interface TimedEvent extends Pick<Operation, 'call' | 'line' | 'outcome' | 'error' | 'input'> {
  f: string;
  return: number;
  calledAt: number;
  returnedAt: number;
}

/** An operation whose `f` is one of `F`, with its fields read. */
export type ProtocolEvent<Schemas extends EventSchemas, F extends keyof Schemas = keyof Schemas> = {
  [Kind in F]: TimedEvent & { f: Kind } & {
    [Name in keyof Schemas[Kind]]: Schemas[Kind][Name] extends EventField<infer Type> ? Type : never;
  };
}[F];

/** Reads an operation that has the given fields. Throws `BadHistory` where it lacks one. */
export function readEvent(operation: Operation, fields: EventSchemas[string]): TimedEvent {
  const { f, call, line, outcome, error, input, calledAt } = operation;
  const returnedAt = operation.return === undefined ? Infinity : operation.returnedAt;
  if (calledAt === undefined || returnedAt === undefined) {
    throw new BadHistory(`this ${f} lacks a "time" on its call or its return; give every event one, in ns`, line);
  }
  const event: TimedEvent & Record<string, unknown> = {
    f,
    call,
    line,
    outcome,
    error,
    input,
    return: operation.return ?? Infinity,
    calledAt,
    returnedAt,
  };
  const [asked, answered] = [fieldsOf(input), fieldsOf(operation.output)];
  for (const field in fields) {
    const given = field === 'key' ? (operation.key ?? undefined) : (answered[field] ?? asked[field]);
    event[field] = fields[field].read(given);
    if (event[field] !== undefined || (fields[field].answer && outcome !== 'ok')) continue;
    const problem = given === undefined ? `has no "${field}"` : `has the ${field} ${shown(given)}`;
    throw new BadHistory(`this ${f} ${problem}; it must be ${fields[field].expected}`, line);
  }
  return event;
}
