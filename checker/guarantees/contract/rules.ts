import { BadHistory, type Operation } from '../../history/history.ts';
import { slot } from '../../slot.ts';
import { shown } from '../../history/values.ts';
import type { ContractCall } from './calls.ts';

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

/** What every key of one attempt at one of a rule's cases starts with. It tells the judge which rule is being tested. */
export function keyPrefix(rule: Rule, testCase: number, attempt: number): string {
  return `${rule}-${testCase}-${attempt}-`;
}

/** The operations under one `keyPrefix`. */
export interface RuleAttempt {
  rule: Rule;
  /** The same for every attempt at one case. */
  testCase: string;
  operations: ContractCall[];
}

const known = ['read', 'write', 'cas', 'create', 'delete', 'scan'];

export function attemptsOf(operations: readonly Operation[]): RuleAttempt[] {
  const attempts = new Map<string, RuleAttempt>();
  for (const operation of operations) {
    const { f, key, line } = operation;
    if (!known.includes(f)) {
      throw new BadHistory(`the model contract knows ${known.join(', ')}, but not ${shown(f)}`, line);
    }
    const [prefix, testCase, rule] = (typeof key === 'string' && /^(([a-z-]+)-\d+)-\d+-/.exec(key)) || [];
    if (typeof key !== 'string' || !prefix || !testCase || !rule || !Object.hasOwn(untested, rule)) {
      throw new BadHistory(
        `the key ${shown(key)} names no rule; the model contract judges only its own workload`,
        line,
      );
    }
    slot(attempts, prefix, () => ({ rule: rule as Rule, testCase, operations: [] })).operations.push({
      ...operation,
      key,
    });
  }
  return [...attempts.values()];
}
