import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { illegal } from '../model.ts';
import { plainWord } from '../../history/pairing.ts';
import type { RegisterEffect } from '../register/columns.ts';
import { registerProcedure } from '../register/procedure.ts';
import { weakened } from '../search/attempt.ts';
import { equal, isList, isPair, shown } from '../../history/values.ts';
import { otherOutput, pairingOfQuery, type BuiltIn } from './built-in.ts';
import { RegisterTable } from './cas-register-table.ts';

type Swap = readonly [expected: Value, next: Value];

const isMismatch = (error: Value | undefined): boolean =>
  typeof error === 'string' && (error === 'mismatch' || plainWord(error) === 'mismatch');

const mismatched = ({ f, error }: Operation): boolean => f === 'cas' && isMismatch(error);

function step(value: Value, { f, input, output, outcome }: Operation): Value | typeof illegal {
  if (f === 'write') return input;
  if (f === 'read') return outcome === 'info' || equal(value, output) ? value : illegal;
  const matches = equal(value, (input as Swap)[0]);
  if (outcome === 'fail') return matches ? illegal : value;
  return matches ? (input as Swap)[1] : illegal;
}

export function access(operation: Operation): RegisterEffect | undefined {
  const { f, input, output, outcome } = operation;
  if (outcome === 'fail') {
    return mismatched(operation) ? { needs: undefined, refuses: (input as Swap)[0], writes: undefined } : undefined;
  }
  if (f === 'write') return { needs: undefined, refuses: undefined, writes: input };
  if (f === 'cas') return { needs: (input as Swap)[0], refuses: undefined, writes: (input as Swap)[1] };
  return outcome === 'ok' ? { needs: output, refuses: undefined, writes: undefined } : undefined;
}

/** A value to read, write, and compare and set. `null` is an absent key. */
export const casRegister: BuiltIn = {
  name: 'cas-register',
  functions: ['read', 'write', 'cas'],

  validate({ f, input, output, outcome, line }) {
    if (f === 'cas' && !isPair(input)) {
      const keyed = isList(input) && input.length === 3 ? "; with a key, write Jepsen's [key [old new]]" : '';
      throw new BadHistory(`the value of a cas must be [expected, next], but it is ${shown(input)}${keyed}`, line);
    }
    if (outcome !== 'ok') return;
    if (f === 'cas' && output === false) {
      throw new BadHistory(
        'this cas ends in ok with the value false; record a refusal as fail, with the error "mismatch"',
        line,
      );
    }
    if (f === 'write' && input === null && output !== null && typeof output !== 'boolean') {
      throw new BadHistory(
        `this write is called with null, a delete, but returns ${shown(output)}; give the call and the return one value`,
        line,
      );
    }
  },

  pairing(operation) {
    const { f, input } = operation;
    if (f === 'read') return pairingOfQuery(operation);
    if (!isPair(input) || (f === 'cas' && (!isPair(input[1]) || input[0] === null))) return 'plain';
    // As a plain CAS, it would expect a value that no write of a pair could have left.
    return f === 'cas' && !isPair(input[0]) ? 'keyed-if-all-are' : 'either';
  },

  model: (initial = null) => ({
    initial,
    step,
    sawState: mismatched,
    observes: ({ f }) => f !== 'write',
    readOnly: ({ f, outcome }) => f === 'read' || outcome === 'fail',
  }),

  returnedInput: (operation) =>
    operation.f === 'write' || (operation.f === 'cas' && isPair(operation.output)) ? otherOutput(operation) : undefined,

  withoutNilReads: (operation) =>
    operation.f === 'read' && operation.outcome === 'ok' && operation.output === null ? weakened(operation) : operation,

  procedure: (initial = null) => registerProcedure({ initial, access }),

  quickSearch(initial = null, table) {
    const register = new RegisterTable(table, { initial, access }, isMismatch);
    return (rows, budget) => register.decide(rows, budget);
  },
};
