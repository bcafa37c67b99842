import { BadHistory, type Value } from '../../history/history.ts';
import { shown } from '../../history/values.ts';
import { illegal } from '../model.ts';
import type { BuiltIn } from '../models/built-in.ts';
import { explainedSearch } from '../procedure.ts';
import { lockBasics, observes, permitExplainer, permitSearch, permitViolations } from './lock.ts';

function permitsOf(initial: Value | undefined): number {
  if (typeof initial === 'number' && Number.isInteger(initial) && initial > 0) return initial;
  const given = initial === undefined ? '' : `, but it is ${shown(initial)}`;
  throw new BadHistory(`a semaphore needs its number of permits as the initial value, such as --initial 2${given}`);
}

/** Permits that are acquired one at a time, and that anyone may release. */
export const semaphore: BuiltIn = {
  ...lockBasics,
  name: 'semaphore',

  remark: (operations) =>
    operations.some(({ input }) => typeof input === 'number' && input > 1)
      ? 'Some calls have a number as their value, which is ignored: each acquire takes one permit. If those numbers count permits, ' +
        'this verdict does not hold; write a model of your own.'
      : undefined,

  model(initial) {
    const permits = permitsOf(initial);
    return {
      initial: permits,
      step: (free: number, { f }) =>
        f === 'acquire' ? (free > 0 ? free - 1 : illegal) : free < permits ? free + 1 : illegal,
      observes,
    };
  },

  procedure(initial) {
    const permits = permitsOf(initial);
    return {
      ...explainedSearch(permitSearch(0, 0, permits), () => permitExplainer(permits)),
      findHidden: (failure) => permitViolations(failure, 0, permits),
    };
  },
};
