import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { illegal, type AnyModel } from '../model.ts';
import type { RegisterEffect } from '../register/columns.ts';
import { canonical, equal, isPair, shown } from '../../history/values.ts';
import { countWhile } from '../../count-while.ts';
import { generalExplainer } from '../explain/general.ts';
import { told, toldInParts } from '../explain/long-values.ts';
import { explainedSearch } from '../procedure.ts';
import { registerProcedure } from '../register/procedure.ts';
import { generalSearch } from '../search/general.ts';
import { otherOutput, pairingOfQuery, type BuiltIn } from './built-in.ts';

/** Clients spell an absent key as `null` or as the empty string. */
const stored = (value: Value = null): Value => value ?? '';

const text = (value: Value): string => (typeof value === 'string' ? value : canonical(value));

function step(value: Value, { f, input, output, outcome }: Operation): Value | typeof illegal {
  if (f === 'put') return stored(input);
  if (f === 'append') return text(value) + text(input);
  return outcome === 'info' || equal(value, stored(output)) ? value : illegal;
}

function describe({ f, input, output, outcome }: Operation): string {
  if (f === 'get') return outcome === 'ok' ? `read ${toldInParts(canonical(stored(output)))}` : 'tried to read';
  return `${outcome !== 'ok' ? `tried to ${f}` : f === 'put' ? 'put' : 'appended'} ${told(input)}`;
}

function model(initial: Value | undefined): AnyModel {
  const isGet = ({ f }: Operation) => f === 'get';
  return { initial: stored(initial), step, describe, readOnly: isGet, observes: isGet };
}

function access({ f, input, output, outcome }: Operation): RegisterEffect | undefined {
  if (f === 'put')
    return outcome === 'fail' ? undefined : { needs: undefined, refuses: undefined, writes: stored(input) };
  return outcome === 'ok' ? { needs: stored(output), refuses: undefined, writes: undefined } : undefined;
}

/** Appends only lengthen a string, so all strings that start no answer behave alike: no get fits until the next put. */
function narrowed(initial: Value | undefined, operations: readonly Operation[]): AnyModel {
  const gets = operations.filter(({ f, outcome }) => f === 'get' && outcome === 'ok');
  const answers = gets.map(({ output }) => text(stored(output))).sort();
  const fingerprint = (value: Value): string | number => {
    if (typeof value !== 'string') return canonical(value);
    const low = countWhile(answers, (answer) => answer < value);
    return answers[low]?.startsWith(value) ? low + answers.length * value.length : -1;
  };
  return { ...model(initial), fingerprint };
}

/** A string to get, put and append to, as in Porcupine's examples. */
export const kv: BuiltIn = {
  name: 'kv',
  functions: ['get', 'put', 'append'],

  validate({ f, input, line }) {
    if (f === 'append' && typeof input !== 'string') {
      throw new BadHistory(`the value of an append must be a string, but it is ${shown(input)}`, line);
    }
  },

  pairing(operation) {
    const { f, input } = operation;
    if (f === 'get') return pairingOfQuery(operation);
    return !isPair(input) ? 'plain' : f === 'append' ? 'keyed' : 'either';
  },

  returnedInput: (operation) => (operation.f === 'get' ? undefined : otherOutput(operation)),

  model,

  procedure(initial, operations) {
    if (!operations.some(({ f }) => f === 'append')) return registerProcedure({ initial: stored(initial), access });
    const search = generalSearch(narrowed(initial, operations));
    return explainedSearch(search, () => generalExplainer(model(initial), search, 'the store'));
  },
};
