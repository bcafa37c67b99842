import { clientName } from '../../history/client-name.ts';
import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { shown } from '../../history/values.ts';
import { slot } from '../../slot.ts';
import { explain, type Explainer, type Impossibility } from '../explain/explain.ts';
import { named, sentence, type Account } from '../explain/story.ts';
import { illegal, type AnyModel } from '../model.ts';
import type { BuiltIn } from '../models/built-in.ts';
import { explainedSearch } from '../procedure.ts';
import { decide, onlyThose, type Search } from '../search/attempt.ts';
import { generalSearch } from '../search/general.ts';
import { heldAtFirst } from './mutex.ts';
import { latestBefore, lockBasics, lockWording, namedOwnerOf, observes, ownerOf, unreleased } from './lock.ts';

interface ReentrantLock {
  owner: string | undefined;
  /** How often the owner must still release it. */
  depth: number;
}

const free: ReentrantLock = { owner: undefined, depth: 0 };

function step({ owner, depth }: ReentrantLock, operation: Operation): ReentrantLock | typeof illegal {
  const caller = ownerOf(operation);
  if (operation.f === 'acquire') return depth === 0 || owner === caller ? { owner: caller, depth: depth + 1 } : illegal;
  if (owner !== caller) return illegal;
  return depth === 1 ? free : { owner, depth: depth - 1 };
}

function model(initial: Value | undefined): AnyModel {
  if (heldAtFirst(initial)) throw new BadHistory('a reentrant mutex starts free; leave out the initial value');
  return {
    initial: free,
    step,
    fingerprint: ({ owner, depth }: ReentrantLock) => `${depth} ${owner}`,
    kindOf: (operation) => `${operation.f} ${ownerOf(operation)}`,
    observes,
  };
}

const wording = lockWording('it', (operation) =>
  namedOwnerOf(operation) === undefined ? '' : ` as ${holderName(operation)}`,
);

function holderName(operation: Operation): string {
  const owner = namedOwnerOf(operation);
  return owner === undefined ? clientName(operation) : `the owner ${shown(owner)}`;
}

/** A release that names no owner would count as the process's own, and never match an acquire that named one. */
function rejectUnnamedRelease(operations: readonly Operation[]): void {
  const namesOwner = new Map<Operation['process'], boolean>();
  for (const operation of operations) {
    const { f, process, line } = operation;
    const isNamed = namedOwnerOf(operation) !== undefined;
    if (f === 'acquire') namesOwner.set(process, isNamed && (namesOwner.get(process) ?? true));
    else if (!isNamed && namesOwner.get(process)) {
      throw new BadHistory(
        `this release names no owner, but the acquires of ${clientName(operation)} do; name it in both or in neither`,
        line,
      );
    }
  }
}

function account(facts: Impossibility): Account {
  const { culprit, subject } = facts;
  const succeeded = sentence(`${named(wording, culprit)} succeeded`);
  const isOwn = (other: Operation) => ownerOf(other) === ownerOf(culprit);
  const holder = unreleased(facts).findLast((other) => !isOwn(other));
  const holders = holder ? [holder, ...latestBefore(facts, (other) => ownerOf(other) === ownerOf(holder))] : [];
  if (culprit.f === 'release') {
    return {
      anomaly: 'release-by-non-holder',
      headline: `${subject} was released by ${holderName(culprit)}, which did not hold it`,
      explanation: `${succeeded} But only the holder may release a lock, once for each time that it acquired it.`,
      operations: [...(holder ? [holder] : []), ...latestBefore(facts, isOwn), culprit],
    };
  }
  return {
    anomaly: 'two-holders',
    headline: `${subject} was acquired while ${holder ? holderName(holder) : 'another client'} held it`,
    explanation:
      `${succeeded} But a holder keeps the lock until it has released it as often as it acquired it, and ` +
      `${holder ? holderName(holder) : 'the holder'} had not done that by then.`,
    operations: [...(holder ? holders : latestBefore(facts)), culprit],
  };
}

const explainer: Explainer = { thing: 'the lock', wording, account };

/** An acquire without an answer helps only an owner that releases the lock at some time, and blocks all others. */
function searchFor(lock: AnyModel): Search {
  return onlyThose(generalSearch(lock), (operations) => {
    const releasing = new Set(operations.filter(({ f, outcome }) => f === 'release' && outcome === 'ok').map(ownerOf));
    return (operation) =>
      operation.f === 'release' || operation.outcome !== 'info' || releasing.has(ownerOf(operation));
  });
}

/** A lock that its holder may acquire again, and must release as often. */
export const reentrantMutex: BuiltIn = {
  ...lockBasics,
  name: 'reentrant-mutex',
  model,

  procedure(initial, given) {
    rejectUnnamedRelease(given);
    const lock = model(initial);
    // A release by anyone else does nothing here, so that only two holders are left to find.
    const lenient = searchFor({
      ...lock,
      step: (state: ReentrantLock, operation) =>
        operation.f === 'release' && state.owner !== ownerOf(operation) ? state : step(state, operation),
    });
    // Here each owner has a lock to itself, so that only a release without an acquire is left to find.
    const alone = searchFor(lock);
    return {
      ...explainedSearch(searchFor(lock), () => explainer),
      *findHidden(failure, [{ anomaly }]) {
        const byOwner = new Map<string, Operation[]>();
        for (const operation of failure.operations) slot(byOwner, ownerOf(operation), () => []).push(operation);
        const [search, groups] =
          anomaly === 'two-holders' ? [alone, byOwner.values()] : [lenient, [failure.operations]];
        for (const operations of groups) {
          const attempt = decide(search, operations, failure.budget);
          if (attempt.verdict === 'pass') continue;
          yield explain({ ...failure, operations, fitsUntil: attempt.fitsUntil }, search, explainer);
          return;
        }
      },
    };
  },
};
