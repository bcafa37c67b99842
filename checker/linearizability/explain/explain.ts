import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import type { Violation } from '../../judgement.ts';
import type { Search } from '../search/attempt.ts';
import { LimitReached, type Budget } from '../search/budget.ts';
import { shown } from '../../history/values.ts';
import { answersFrom, firstImpossible } from './culprit.ts';
import { fewOperations, named, storyOf, type Account, type Wording } from './story.ts';

/** The operations of a key that have no order. They have one if they are cut before the position `fitsUntil`. */
export interface FailedSearch {
  key: Value;
  operations: readonly Operation[];
  fitsUntil: number;
  budget: Budget;
}

/** The operations of a key that have no order, and the first whose answer shows it. */
export interface Impossibility {
  operations: readonly Operation[];
  culprit: Operation;
  /** `"p0"`, or `the register` in a history without keys. */
  subject: string;
  budget: Budget;
}

export interface Explainer {
  /** What the object is called in a history without keys. */
  thing: string;
  wording: Wording;
  account(facts: Impossibility): Account | undefined;
}

/** An explanation that runs out of budget, or that a user's model cannot follow, gives way to a plainer one. */
export function unlessCutShort<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof LimitReached || error instanceof BadHistory) return undefined;
    throw error;
  }
}

/** `"p0"`, or `thing` in a history without keys. */
export function subjectOf(key: Value, thing: string): string {
  return key === null ? thing : typeof key === 'string' ? shown(key) : `key ${shown(key)}`;
}

export function noOrderHeadline({ subject, culprit }: Impossibility, wording: Wording): string {
  return `no order of the operations on ${subject} explains ${named(wording, culprit)}`;
}

export function violationOf(key: Value, account: Account, culprit: Operation | undefined, wording: Wording): Violation {
  // One operation may have been built twice.
  const operations = [
    ...new Map(account.operations.map((one) => [one.call, one.call === culprit?.call ? culprit : one])).values(),
  ];
  // The parts of a call that was split, such as a drain, lie at fractions after that call.
  const calls = new Set(operations.map(({ call }) => Math.floor(call)));
  return {
    guarantee: 'linearizable',
    key,
    ...account,
    time: (culprit ?? operations.at(-1))?.returnedAt,
    operations: [...calls].sort((a, b) => a - b),
    story: storyOf(operations, culprit, wording),
  };
}

/** Explains a violation by the operation at whose return the history first has no order. */
export function explain(
  { key, operations, fitsUntil, budget }: FailedSearch,
  search: Search,
  explainer: Explainer,
): Violation {
  const { thing, wording } = explainer;
  const subject = subjectOf(key, thing);
  const culprit = unlessCutShort(() => firstImpossible(operations, search, fitsUntil, true, budget));
  const last = culprit ?? answersFrom(operations, fitsUntil)[0];
  const earlier = operations.filter((other) => other !== last && other.call < last.return!);

  // Until a call has failed it may have taken effect, so the history can stay possible for a little longer.
  const doubted = earlier.some((other) => other.outcome === 'fail' && other.return! > last.return!);
  const decisive =
    culprit && doubted
      ? unlessCutShort(() => firstImpossible(operations, search, last.return!, false, budget))
      : undefined;

  const account = (culprit && unlessCutShort(() => explainer.account({ operations, culprit, subject, budget }))) ?? {
    anomaly: 'no-order',
    headline: `the operations on ${subject} fit no order`,
    explanation:
      `No order of the operations on ${subject} gives the answers that they got. One does until ` +
      `${named(wording, last)} returns${culprit ? ', and none after that' : ''}. The cause could not be narrowed down further.`,
    operations: [...earlier.filter(({ outcome }) => outcome !== 'fail').slice(2 - fewOperations), last],
  };
  if (decisive !== undefined && !account.operations.some(({ call }) => call === decisive.call)) {
    account.operations.push(decisive);
    account.explanation += ` A call that was still open, and later failed, left room for doubt until ${named(wording, decisive)} ended.`;
  }
  return violationOf(key, account, culprit, wording);
}
