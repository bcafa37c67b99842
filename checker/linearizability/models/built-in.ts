import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import type { AnyModel } from '../model.ts';
import type { Register } from '../register/columns.ts';
import { shown } from '../../history/values.ts';

/** A model that `--model` can name. Each key is an object of its own. */
export interface BuiltIn {
  name: string;
  /** The names of its operations. */
  functions: readonly string[];
  /** Throws `BadHistory` at an operation with one of those names whose values it cannot take. */
  validate(operation: Operation): void;
  /**
   * What an operation's values say about Jepsen's `[key value]` pairs:
   * whether they make sense only as such pairs, only as plain values, or either way.
   */
  pairing(operation: Operation): 'keyed' | 'keyed-if-all-are' | 'plain' | 'either';
  model(initial: Value | undefined): AnyModel;
  /** One key's operations as a register's, if they are. That search is much the stronger. */
  register?(initial: Value | undefined, operations: readonly Operation[]): Register | undefined;
  /** A model with fewer states that has the same orders for these operations. */
  narrowed?(initial: Value | undefined, operations: readonly Operation[]): AnyModel;
}

const homes = Object.entries({
  'cas-register': ['read', 'write', 'cas'],
  kv: ['get', 'put', 'append'],
  'multi-register': ['txn'],
  'ownership or --model mutex': ['acquire', 'release'],
  ownership: ['heartbeat', 'act'],
});

export function unknownOperation({ name, functions }: BuiltIn, { f, line }: Operation): BadHistory {
  const home = homes.find(([, known]) => known.includes(f))?.[0];
  const advice = home ? `try --model ${home}` : 'choose another --model, or write your own';
  return new BadHistory(`the model ${name} knows ${functions.join(', ')}, but not ${shown(f)}; ${advice}`, line);
}
