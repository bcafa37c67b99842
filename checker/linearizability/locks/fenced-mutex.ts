import { compareTokens, parseToken, spellToken, type TokenParts } from '../../guarantees/ownership/grants/token.ts';
import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { shown } from '../../history/values.ts';
import { answersFrom } from '../explain/culprit.ts';
import { explain, subjectOf, violationOf, type Explainer, type FailedSearch } from '../explain/explain.ts';
import { named, sentence, type Account } from '../explain/story.ts';
import { illegal, type AnyModel } from '../model.ts';
import type { BuiltIn } from '../models/built-in.ts';
import type { Search } from '../search/attempt.ts';
import { Budget } from '../search/budget.ts';
import { generalSearch } from '../search/general.ts';
import {
  answeredToken,
  latestBefore,
  lockBasics,
  lockWording,
  observes,
  permitSearch,
  permitViolations,
} from './lock.ts';
import { heldAtFirst, mutex } from './mutex.ts';

interface FencedLock {
  held: boolean;
  highest: TokenParts | undefined;
}

const tokenOf = (operation: Operation) => parseToken(answeredToken(operation) ?? null);

function isTooLow({ highest }: Pick<FencedLock, 'highest'>, operation: Operation): boolean {
  const token = tokenOf(operation);
  return token !== undefined && highest !== undefined && compareTokens(token, highest) <= 0;
}

function step(lock: FencedLock, operation: Operation): FencedLock | typeof illegal {
  if (lock.held === (operation.f === 'acquire') || isTooLow(lock, operation)) return illegal;
  return { held: !lock.held, highest: tokenOf(operation) ?? lock.highest };
}

function model(initial: Value | undefined): AnyModel {
  return {
    initial: { held: heldAtFirst(initial), highest: undefined },
    step,
    fingerprint: ({ held, highest }: FencedLock) => `${held} ${highest?.join()}`,
    kindOf: (operation) => (tokenOf(operation) ? undefined : operation.f),
    rulesOut: isTooLow,
    observes,
  };
}

const spelled = (acquire: Operation) => spellToken(tokenOf(acquire)!);
const wording = lockWording('it', (operation) => (tokenOf(operation) ? `, with the token ${spelled(operation)}` : ''));

/**
 * The first acquire whose token is below that of one that had ended before it began, and the first to repeat a token.
 */
function badTokens(operations: readonly Operation[]): [earlier: Operation, culprit: Operation][] {
  const acquires = operations.filter(tokenOf);
  const byReturn = answersFrom(acquires, 0);
  const byToken = new Map<string, Operation>();
  let highest: Operation | undefined;
  let [fallen, repeated]: ([Operation, Operation] | undefined)[] = [];
  let ended = 0;
  for (const acquire of acquires) {
    for (; byReturn[ended].return! < acquire.call; ended++) {
      if (!isTooLow({ highest: highest && tokenOf(highest) }, byReturn[ended])) highest = byReturn[ended];
    }
    const twin = byToken.get(spelled(acquire));
    if (twin) repeated ??= twin.return! < acquire.return! ? [twin, acquire] : [acquire, twin];
    else if (highest && isTooLow({ highest: tokenOf(highest) }, acquire)) fallen ??= [highest, acquire];
    byToken.set(spelled(acquire), acquire);
  }
  return [fallen, repeated].filter((pair) => pair !== undefined);
}

function tokenAccount(earlier: Operation, culprit: Operation, subject: string): Account {
  const [before, after] = [spelled(earlier), spelled(culprit)];
  const got = sentence(`${named(wording, culprit)} got the token ${after}`);
  const rule = 'Each holder must get a higher token than all before it.';
  const operations = [earlier, culprit];
  if (before === after) {
    const explanation = `${got} So did ${named(wording, earlier)}. ${rule}`;
    return {
      anomaly: 'shared-token',
      headline: `${subject} gave out the token ${after} twice`,
      explanation,
      operations,
    };
  }
  const explanation = `${got} But ${named(wording, earlier)} had got ${before}, and ended before this one began. ${rule}`;
  return {
    anomaly: 'falling-token',
    headline: `the token of ${subject} fell from ${before} to ${after}`,
    explanation,
    operations,
  };
}

function tokenViolations({ key, operations }: FailedSearch) {
  return badTokens(operations).map(([earlier, culprit]) =>
    violationOf(key, tokenAccount(earlier, culprit, subjectOf(key, 'the lock')), culprit, wording),
  );
}

/** For a history in which holders can take turns, and tokens can rise, but not both in one order. */
const turnsExplainer: Explainer = {
  thing: 'the lock',
  wording,
  account: (facts) => ({
    anomaly: 'falling-token',
    headline: `the holders of ${facts.subject} cannot have held it in the order of their tokens`,
    explanation:
      `The holders can take turns, with rising tokens, until ${named(wording, facts.culprit)} returns. After that, ` +
      'either two held the lock at once, or a later holder got a lower token.',
    operations: [
      ...latestBefore(facts),
      ...latestBefore(facts, (other) => tokenOf(other) !== undefined),
      facts.culprit,
    ],
  }),
};

/** A lock that anyone may release, and whose every acquire answers a higher token. It has no lease. */
export const fencedMutex: BuiltIn = {
  ...lockBasics,
  name: 'fenced-mutex',

  validate(operation) {
    lockBasics.validate(operation);
    const { f, input, output, outcome, line } = operation;
    if (f !== 'acquire' || outcome !== 'ok' || output === false || tokenOf(operation)) return;
    const answer =
      output !== null && output === input
        ? `only repeats its call's value, ${shown(input)}`
        : `answers ${shown(output)}`;
    throw new BadHistory(
      `an acquire must answer its token, as 12 or {"token": 12}, but this one ${answer}; ` +
        'for a lock without tokens, try --model mutex',
      line,
    );
  },

  model,

  procedure(initial) {
    const taken = Number(heldAtFirst(initial));
    const [turns, general] = [permitSearch(taken, 0, 1), generalSearch(model(initial))];
    const search: Search = (operations, effort, budget) =>
      turns(operations, 0, budget).verdict === 'violation' || badTokens(operations).length > 0
        ? { verdict: 'violation', fitsUntil: 0 }
        : general(operations, effort, budget);
    return {
      search,
      explain(failure) {
        const attempt = turns(failure.operations, 0, new Budget(Infinity, Infinity));
        const violations = tokenViolations(failure);
        if (attempt.verdict !== 'pass') {
          const plain = mutex.procedure(initial, failure.operations, mutex.model(initial));
          violations.push(...plain.explain({ ...failure, fitsUntil: attempt.fitsUntil }));
        }
        return violations.length > 0 ? violations : [explain(failure, search, turnsExplainer)];
      },
      findHidden: (failure) => permitViolations(failure, taken, 1),
    };
  },
};
