import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { shown } from '../../history/values.ts';
import type { Explainer } from '../explain/explain.ts';
import { accessesBefore } from '../explain/register/accesses.ts';
import { contradiction } from '../explain/register/explainer.ts';
import { illegal } from '../model.ts';
import type { BuiltIn } from '../models/built-in.ts';
import { explainedSearch } from '../procedure.ts';
import type { Register } from '../register/columns.ts';
import {
  answeredToken,
  lockBasics,
  lockWording,
  observes,
  permitExplainer,
  permitSearch,
  permitViolations,
} from './lock.ts';

/** A lock that anyone may release. */
const step = (held: boolean, { f }: Operation) => (held === (f === 'acquire') ? illegal : !held);

export function heldAtFirst(initial: Value = null): boolean {
  if (initial === null || typeof initial === 'boolean') return initial ?? false;
  throw new BadHistory(`a mutex starts as true (held) or false (free), but the initial value is ${shown(initial)}`);
}

/** A mutex is a register of `true` and `false`, so the register's search can find the few operations at fault. */
function explainer(held: boolean): Explainer {
  const wording = lockWording('it');
  const register: Register = {
    initial: held,
    access: ({ f, outcome }) =>
      outcome === 'fail' ? undefined : { needs: f === 'release', refuses: undefined, writes: f === 'acquire' },
  };
  return {
    thing: 'the lock',
    wording,
    account(facts) {
      const found = contradiction(facts, register, wording, accessesBefore(facts, register));
      if (found === undefined) return permitExplainer(1).account(facts);
      const [anomaly, headline, rule] =
        facts.culprit.f === 'acquire'
          ? ['two-holders', 'acquired while it was held', 'A lock can be acquired only while it is free.']
          : ['release-of-free-lock', 'released while it was free', 'A lock can be released only while it is held.'];
      return {
        ...found,
        anomaly,
        headline: `${facts.subject} was ${headline}`,
        explanation: `${rule} ${found.explanation}`,
      };
    },
  };
}

export const mutex: BuiltIn = {
  ...lockBasics,
  name: 'mutex',

  remark: (operations) =>
    operations.some((operation) => answeredToken(operation) !== undefined)
      ? 'The acquires answer fencing tokens, which the model mutex ignores. To check them too, use --model fenced-mutex.'
      : undefined,

  model: (initial) => ({ initial: heldAtFirst(initial), step, observes }),

  procedure(initial) {
    const held = heldAtFirst(initial);
    return {
      ...explainedSearch(permitSearch(Number(held), 0, 1), () => explainer(held)),
      findHidden: (failure) => permitViolations(failure, Number(held), 1),
    };
  },
};
