// What the models of locks have in common.
import { clientName } from '../../history/client-name.ts';
import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { canonical, fieldsOf, isPair } from '../../history/values.ts';
import type { Violation } from '../../judgement.ts';
import { slot } from '../../slot.ts';
import { countingSearch } from '../counting/search.ts';
import { explain, type Explainer, type FailedSearch, type Impossibility } from '../explain/explain.ts';
import { fewOperations, named, sentence, type Account, type Wording } from '../explain/story.ts';
import { answersFalse, type BuiltIn } from '../models/built-in.ts';
import type { Search } from '../search/attempt.ts';

export const lockBasics: Pick<BuiltIn, 'functions' | 'aliases' | 'validate' | 'isRefusal' | 'pairing' | 'weakPass'> = {
  functions: ['acquire', 'release'],
  aliases: { lock: 'acquire', 'try-lock': 'acquire', trylock: 'acquire', unlock: 'release' },

  validate({ input, line }) {
    if ('ttlMs' in fieldsOf(input)) {
      throw new BadHistory('this lease can expire, and a mutex cannot; try --model ownership', line);
    }
  },

  isRefusal: answersFalse,
  pairing: ({ input }) => (!isPair(input) ? 'plain' : input[1] === null ? 'keyed' : 'either'),

  weakPass: {
    remark: 'No two clients asked for the same lock, so this pass does not show that it keeps a second one out.',
    unless(operations) {
      const acquires = operations.filter(({ f }) => f === 'acquire');
      return acquires.some((other) => other.process !== acquires[0].process || ownerOf(other) !== ownerOf(acquires[0]));
    },
  },
};

/** Every call of a lock depends on its state, but any store can grant a lock that is asked for only once. */
export const observes = (_: Operation, all: readonly Operation[]): boolean => all.length > 1;

/** The `owner` or `client` in a call's value. */
export function namedOwnerOf({ input }: Operation): Value | undefined {
  const { owner, client } = fieldsOf(input);
  return owner ?? client ?? undefined;
}

/** Who holds a lock after this call: the owner that it names, or else its process. */
export const ownerOf = (operation: Operation): string => canonical(namedOwnerOf(operation) ?? [operation.process]);

/** The fencing token that an acquire answered. Hazelcast calls it a fence. */
export function answeredToken({ f, input, output, outcome }: Operation): Value | undefined {
  if (f !== 'acquire' || outcome !== 'ok') return undefined;
  const { token, fence } = fieldsOf(output);
  const isBare =
    output !== input && (typeof output !== 'string' ? typeof output !== 'object' : /^[\d:]+$/.test(output));
  return token ?? fence ?? (isBare && output !== true ? output : undefined);
}

export function lockWording(object: string, detail: (operation: Operation) => string = () => ''): Wording {
  return {
    noun: ({ f }) => `the ${f}`,
    did: (operation) => {
      const { f, outcome } = operation;
      if (outcome === 'ok') return `${f}d ${object}${detail(operation)}`;
      return `tried to ${f} ${object}${outcome === 'fail' ? ', and failed' : ''}`;
    },
  };
}

/** The acquires before the culprit's return whose owners had not begun to release them by then. */
export function unreleased({ operations, culprit }: Impossibility): Operation[] {
  const held = new Map<string, Operation[]>();
  for (const operation of operations) {
    if (operation.call > culprit.return!) break;
    if (operation === culprit || operation.outcome === 'fail') continue;
    const acquires = slot(held, ownerOf(operation), () => []);
    if (operation.f === 'release') acquires.pop();
    else if (operation.outcome === 'ok' && operation.return! < culprit.return!) acquires.push(operation);
  }
  return [...held.values()].flat().sort((a, b) => a.call - b.call);
}

/** The last few operations before the culprit's return that took effect or may have. */
export function latestBefore(
  { operations, culprit }: Impossibility,
  test?: (other: Operation) => boolean,
): Operation[] {
  const possible = operations.filter((other) => other.call < culprit.return! && other.outcome !== 'fail');
  return possible.filter((other) => other !== culprit && (test?.(other) ?? true)).slice(-4);
}

function permitAccount(facts: Impossibility, permits: number, wording: Wording): Account {
  const { culprit, subject } = facts;
  const succeeded = sentence(`${named(wording, culprit)} succeeded`);
  if (culprit.f === 'release') {
    return {
      anomaly: 'release-of-free-lock',
      headline: `${subject} was released while nobody held it`,
      explanation: `${succeeded} But there had been a release for every acquire that could have come before it.`,
      operations: [...latestBefore(facts), culprit],
    };
  }
  const holders = unreleased(facts).slice(-Math.min(permits, fewOperations - 2));
  const names = [...new Set(holders.map(clientName))].join(', ');
  const state = permits === 1 ? 'it was held' : `all its ${permits} permits were taken`;
  return {
    anomaly: permits === 1 ? 'two-holders' : 'too-many-holders',
    headline: `${subject} was acquired while ${state}`,
    explanation:
      `${succeeded} But ${state}, wherever the other operations fall between their calls and their returns.` +
      (names && ` The latest to acquire it without releasing it: ${names}.`),
    operations: [...(holders.length > 0 ? holders : latestBefore(facts)), culprit],
  };
}

export function permitExplainer(permits: number): Explainer {
  const wording = lockWording(permits === 1 ? 'it' : 'a permit');
  return {
    thing: permits === 1 ? 'the lock' : 'the semaphore',
    wording,
    account: (facts) => permitAccount(facts, permits, wording),
  };
}

export function permitSearch(start: number, lowest: number, highest: number): Search {
  return countingSearch({ start, lowest, highest, stepOf: ({ f }) => (f === 'acquire' ? 1 : -1) });
}

/** Looks for too many acquires and for too many releases, each as if the other were allowed. */
export function* permitViolations(failure: FailedSearch, taken: number, permits: number): Iterable<Violation> {
  for (const search of [permitSearch(taken, -Infinity, permits), permitSearch(taken, 0, Infinity)]) {
    const attempt = search(failure.operations, 0, failure.budget);
    if (attempt.verdict === 'pass') continue;
    yield explain({ ...failure, fitsUntil: attempt.fitsUntil }, search, permitExplainer(permits));
  }
}
