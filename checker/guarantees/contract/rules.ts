import { BadHistory, type Operation } from '../../history/history.ts';
import { slot } from '../../slot.ts';
import { shown } from '../../history/values.ts';
import type { Call } from './calls.ts';

const notReached = 'the run never reached it';
const noRace = 'no two calls raced, which takes at least two clients';

/** The guarantees, each with what a history lacks if it leaves that one untested. */
export const untested = {
  'fresh-reads': notReached,
  'conditional-writes': notReached,
  'delete-result': notReached,
  'cas-after-delete': notReached,
  'one-creator': noRace,
  'one-cas-winner': noRace,
  'empty-values': notReached,
  'prefix-scans': notReached,
  'distinct-keys': notReached,
  unicode: notReached,
  'large-values': notReached,
};

export type Rule = keyof typeof untested;

/** How long a value that has been seen must stay missing before that is more than a stale cache. */
export const settleMs = 1000;

/** What every key of one attempt at one of a rule's trials starts with. It tells the judge which rule is on trial. */
export function keyPrefix(rule: Rule, trial: number, attempt: number): string {
  return `${rule}-${trial}-${attempt}-`;
}

/** The operations under one `keyPrefix`. */
export interface Attempt {
  rule: Rule;
  /** The same for every attempt at one trial. */
  trial: string;
  operations: Call[];
}

const known = ['read', 'write', 'cas', 'create', 'delete', 'scan'];

export function attemptsOf(operations: readonly Operation[]): Attempt[] {
  const attempts = new Map<string, Attempt>();
  for (const operation of operations) {
    const { f, key, line } = operation;
    if (!known.includes(f)) {
      throw new BadHistory(`the model contract knows ${known.join(', ')}, but not ${shown(f)}`, line);
    }
    const [prefix, trial, rule] = (typeof key === 'string' && /^(([a-z-]+)-\d+)-\d+-/.exec(key)) || [];
    if (typeof key !== 'string' || !prefix || !trial || !rule || !Object.hasOwn(untested, rule)) {
      throw new BadHistory(
        `the key ${shown(key)} names no rule; the model contract judges only its own workload`,
        line,
      );
    }
    slot(attempts, prefix, () => ({ rule: rule as Rule, trial, operations: [] })).operations.push({
      ...operation,
      key,
    });
  }
  return [...attempts.values()];
}
