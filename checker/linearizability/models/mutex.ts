import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { illegal } from '../model.ts';
import { isPair, shown } from '../../history/values.ts';
import type { BuiltIn } from './built-in.ts';

/** A lock that anyone may release. */
const step = (held: boolean, { f }: Operation) => (held === (f === 'acquire') ? illegal : !held);

function heldAtFirst(initial: Value = null): boolean {
  if (initial === null || typeof initial === 'boolean') return initial ?? false;
  throw new BadHistory(`a mutex starts as true (held) or false (free), but the initial value is ${shown(initial)}`);
}

export const mutex: BuiltIn = {
  name: 'mutex',
  functions: ['acquire', 'release'],

  validate({ input, line }) {
    if (typeof input === 'object' && input !== null && 'ttlMs' in input) {
      throw new BadHistory('this lease can expire, and a mutex cannot; try --model ownership', line);
    }
  },

  pairing: ({ input }) => (!isPair(input) ? 'plain' : input[1] === null ? 'keyed' : 'either'),

  model: (initial) => ({ initial: heldAtFirst(initial), step, observes: () => true }),

  register: (initial) => ({
    initial: heldAtFirst(initial),
    access: ({ f, outcome }) =>
      outcome === 'fail' ? undefined : { needs: f === 'release', refuses: undefined, writes: f === 'acquire' },
  }),
};
