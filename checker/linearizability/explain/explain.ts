import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import type { Violation } from '../../judgement.ts';
import type { Search } from '../search/attempt.ts';
import { LimitReached, type Budget } from '../search/budget.ts';
import { shown } from '../../history/values.ts';
import { firstImpossible } from './culprit.ts';
import { fewOperations, named, storyOf, type Account, type Wording } from './story.ts';

/** The operations of a key that have no order, and the first whose answer shows it. */
export interface Case {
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
  account(facts: Case): Account | undefined;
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

export function explain(
  key: Value,
  operations: readonly Operation[],
  search: Search,
  fitsUntil: number,
  explainer: Explainer,
  budget: Budget,
): Violation {
  const { thing, wording } = explainer;
  const subject = key === null ? thing : typeof key === 'string' ? shown(key) : `key ${shown(key)}`;
  const culprit = unlessCutShort(() => firstImpossible(operations, search, fitsUntil, true, budget));
  const last = culprit ?? operations.find((operation) => operation.return === fitsUntil)!;
  const earlier = operations.filter((other) => other !== last && other.call < last.return!);

  // Until a call has failed it may have taken effect, so the history can stay possible for a little longer.
  const doubted = earlier.some((other) => other.outcome === 'fail' && other.return! > last.return!);
  const clincher =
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
  if (clincher !== undefined && !account.operations.includes(clincher)) {
    account.operations.push(clincher);
    account.explanation += ` A call that was still open, and later failed, left room for doubt until ${named(wording, clincher)} ended.`;
  }
  const told = [...new Set(account.operations)];
  return {
    guarantee: 'linearizable',
    key,
    ...account,
    operations: told.map(({ call }) => call).sort((a, b) => a - b),
    story: storyOf(told, culprit, wording),
  };
}
