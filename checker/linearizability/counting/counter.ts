import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { isPair, shown } from '../../history/values.ts';
import { answersFrom } from '../explain/culprit.ts';
import { explain, subjectOf, violationOf } from '../explain/explain.ts';
import { generalExplainer, wordingOf } from '../explain/general.ts';
import { named, sentence, type Account, type Wording } from '../explain/story.ts';
import { illegal, type AnyModel } from '../model.ts';
import { pairingOfQuery, type BuiltIn } from '../models/built-in.ts';
import type { Search } from '../search/attempt.ts';
import { generalSearch } from '../search/general.ts';
import { countingSearch } from './search.ts';

/** An `add` without a value adds one. */
function amountOf({ f, input }: Operation): number {
  return f === 'read' ? 0 : (f === 'decrement' ? -1 : 1) * Number(input ?? 1);
}

/** A counter that nobody has added to may be absent. */
const countOf = ({ output }: Operation): number => Number(output ?? 0);

const isInteger = (value: Value) =>
  (typeof value === 'number' || typeof value === 'bigint') && Number.isSafeInteger(Number(value));

function startOf(initial: Value = null): number {
  if (initial === null || isInteger(initial)) return Number(initial);
  throw new BadHistory(`a counter starts as an integer, but the initial value is ${shown(initial)}`);
}

function model(initial: Value | undefined): AnyModel {
  const isRead = ({ f }: Operation) => f === 'read';
  return {
    initial: startOf(initial),
    step: (count: number, operation) =>
      isRead(operation) && operation.outcome === 'ok' && countOf(operation) !== count
        ? illegal
        : count + amountOf(operation),
    readOnly: (operation) => amountOf(operation) === 0,
    observes: isRead,
    kindOf: (operation) => (isRead(operation) ? undefined : `${amountOf(operation)}`),
    noun: (operation) => (isRead(operation) ? 'the read' : `the addition of ${amountOf(operation)}`),
    describe(operation) {
      const done = operation.outcome === 'ok';
      if (isRead(operation)) return done ? `read ${countOf(operation)}` : 'tried to read';
      return `${done ? 'added' : 'tried to add'} ${amountOf(operation)}`;
    },
  };
}

/** A read that lies outside what the additions allow, in whatever order they happened. */
interface ReadOutOfRange {
  read: Operation;
  least: number;
  most: number;
}

/** The first read below its range and the first above it. This is the test of Jepsen's counter checker. */
function readsOutOfRange(operations: readonly Operation[], start: number): ReadOutOfRange[] {
  // The sums of the positive and of the negative amounts: of those that were called, and of those that have succeeded.
  const [called, ended] = [
    { up: 0, down: 0 },
    { up: 0, down: 0 },
  ];
  const count = (sums: typeof called, amount: number) => (sums[amount > 0 ? 'up' : 'down'] += amount);
  const endedAtCall = new Map<Operation, typeof ended>();
  const found = new Map<boolean, ReadOutOfRange>();
  let next = 0;
  for (const operation of answersFrom(operations, 0)) {
    for (; next < operations.length && operations[next].call < operation.return!; next++) {
      if (operations[next].f === 'read') endedAtCall.set(operations[next], { ...ended });
      else if (operations[next].outcome !== 'fail') count(called, amountOf(operations[next]));
    }
    if (operation.outcome !== 'ok') continue;
    count(ended, amountOf(operation));
    const before = endedAtCall.get(operation);
    if (before === undefined) continue;
    endedAtCall.delete(operation);
    const [least, most] = [start + before.up + called.down, start + before.down + called.up];
    const isLow = countOf(operation) < least;
    if ((isLow || countOf(operation) > most) && !found.has(isLow)) found.set(isLow, { read: operation, least, most });
  }
  return [...found.values()];
}

function rangeAccount(
  { read, least, most }: ReadOutOfRange,
  operations: readonly Operation[],
  subject: string,
  wording: Wording,
): Account {
  const seen = countOf(read);
  const earlier = operations.filter((other) => other.outcome === 'ok' && other.return! < read.call);
  const lastRead = earlier.findLast(({ f }) => f === 'read');
  const range = least === most ? `${least}` : `between ${least} and ${most}`;
  return {
    anomaly: seen < least ? 'count-too-low' : 'count-too-high',
    headline: `a read of ${subject} returned ${seen}, when it was ${seen < least ? `at least ${least}` : `at most ${most}`}`,
    explanation:
      `${sentence(`${named(wording, read)} returned ${seen}`)} But the additions that had succeeded before it began, with ` +
      `any of those that were still open or got no answer, make ${range}. Only the last few are shown.`,
    operations: [...(lastRead ? [lastRead] : []), ...earlier.filter(({ f }) => f !== 'read').slice(-3), read],
  };
}

function searchFor(initial: Value | undefined, operations: readonly Operation[]): Search {
  const start = startOf(initial);
  const amounts = [...new Set(operations.filter(({ f }) => f !== 'read').map(amountOf))];
  if (amounts.length <= 1 && amounts[0] !== 0) {
    const [unit = 1] = amounts;
    return countingSearch({
      start: 0,
      lowest: -Infinity,
      highest: Infinity,
      stepOf: ({ f }) => (f === 'read' ? 0 : 1),
      countOf: (read) => (countOf(read) - start) / unit,
    });
  }
  const rulesOut = (count: number, operation: Operation) => operation.f === 'read' && countOf(operation) < count;
  const general = generalSearch({ ...model(initial), ...(amounts.every((amount) => amount >= 0) && { rulesOut }) });
  return (some, effort, budget) =>
    readsOutOfRange(some, start).length > 0 ? { verdict: 'violation', fitsUntil: 0 } : general(some, effort, budget);
}

/** An integer to add to and read, as in Jepsen's counter workload. */
export const counter: BuiltIn = {
  name: 'counter',
  functions: ['add', 'decrement', 'read'],
  aliases: { increment: 'add', inc: 'add', incr: 'add', dec: 'decrement', decr: 'decrement', get: 'read' },

  validate({ f, input, output, outcome, line }) {
    const value = f !== 'read' ? input : outcome === 'ok' ? output : null;
    if (value !== null && !isInteger(value)) {
      throw new BadHistory(`the value of this ${f} must be an integer below 2^53, but it is ${shown(value)}`, line);
    }
  },

  pairing(operation) {
    if (operation.f !== 'read') return isPair(operation.input) ? 'keyed' : 'plain';
    return operation.outcome === 'ok' && isPair(operation.output) ? 'keyed' : pairingOfQuery(operation);
  },

  remark: (operations) =>
    operations.some(
      ({ f, input, output, outcome }) => f !== 'read' && outcome === 'ok' && isInteger(output) && output !== input,
    )
      ? 'Some additions return another number than they were called with. The model counter does not check those answers.'
      : undefined,

  model,

  procedure(initial, operations) {
    const search = searchFor(initial, operations);
    return {
      search,
      explain(failure) {
        const wording = wordingOf(model(initial));
        const subject = subjectOf(failure.key, 'the counter');
        const outOfRange = readsOutOfRange(operations, startOf(initial)).map((found) =>
          violationOf(failure.key, rangeAccount(found, operations, subject, wording), found.read, wording),
        );
        if (outOfRange.length > 0) return outOfRange;
        return [explain(failure, search, generalExplainer(model(initial), search, 'the counter'))];
      },
    };
  },
};
