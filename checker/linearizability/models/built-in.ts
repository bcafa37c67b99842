import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { plainWord } from '../../history/pairing.ts';
import { looksLikeTransaction, transactionAdvice } from '../../history/transactions.ts';
import { equal, isPair, shown } from '../../history/values.ts';
import type { OperationTable } from '../../history/table.ts';
import type { AnyModel } from '../model.ts';
import type { Procedure, QuickSearch } from '../procedure.ts';

/** What an operation's values say about Jepsen's `[key value]` pairs. */
export type PairEvidence = 'keyed' | 'keyed-if-all-are' | 'plain' | 'either';

/** A model that `--model` can name. Each key is an object of its own. */
export interface BuiltIn {
  name: string;
  /** The names of its operations. */
  functions: readonly string[];
  /** Other names for them. */
  aliases?: Readonly<Record<string, string>>;
  /** Throws `BadHistory` at an operation with one of those names whose values it cannot take. */
  validate(operation: Operation): void;
  /** Whether an operation ends in `ok` only to say that it was refused, as a `tryLock` does. It counts as failed. */
  isRefusal?: (operation: Operation) => boolean;
  /**
   * Whether an operation's values make sense only as `[key value]` pairs, only as plain values, or either way.
   * It may depend on their shapes and on which are null, but not on which other scalars they hold.
   */
  pairing: (operation: Operation) => PairEvidence;
  /** One key's operations, with each call that stands for several replaced by those. */
  expand?: (operations: readonly Operation[], initial: Value | undefined) => readonly Operation[];
  /** What a user should know about judging these operations by this model. */
  remark?: (operations: readonly Operation[]) => string | undefined;
  /** A remark for a pass that tested little, `unless` the operations of some key show more. */
  weakPass?: { remark: string; unless(operations: readonly Operation[]): boolean };
  /** What a successful write wrote according to its return, if that is not what its call says. */
  returnedInput?: (operation: Operation) => Value | undefined;
  /** The operation as Knossos takes it, to which a read of `null` says nothing. */
  withoutNilReads?: (operation: Operation) => Operation;
  model(initial: Value | undefined): AnyModel;
  /** How to decide these operations of one key. `model` is the one against which its order will be verified. */
  procedure(initial: Value | undefined, operations: readonly Operation[], model: AnyModel): Procedure;
  /** A way to pass most keys straight from a history's table. */
  quickSearch?(initial: Value | undefined, table: OperationTable): QuickSearch;
}

const homes = Object.entries({
  'cas-register': ['write', 'cas'],
  'cas-register, --model set or --model counter': ['read'],
  kv: ['get', 'put', 'append'],
  'ownership or --model mutex': ['acquire', 'release'],
  ownership: ['heartbeat', 'act'],
  'queue or --model unordered-queue': ['enqueue', 'dequeue', 'drain'],
  stack: ['push', 'pop'],
  'set or --model counter': ['add'],
  set: ['remove', 'contains'],
});

function adviceOnUnknown({ f, input }: Operation): string {
  if (plainWord(f) === 'txn' || looksLikeTransaction(input)) return transactionAdvice;
  const home = homes.find(([, known]) => known.includes(plainWord(f)))?.[0];
  return home ? `try --model ${home}` : 'choose another --model, or write your own';
}

/** The operation under the model's own name for it: `READ` is `read`. */
export function respelled(operation: Operation, { name, functions, aliases = {} }: BuiltIn): Operation {
  if (functions.includes(operation.f)) return operation;
  const word = plainWord(operation.f);
  const f = Object.hasOwn(aliases, word) ? aliases[word] : word;
  if (functions.includes(f)) return { ...operation, f };
  const problem = `the model ${name} knows ${functions.join(', ')}, but not ${shown(operation.f)}`;
  throw new BadHistory(`${problem}; ${adviceOnUnknown(operation)}`, operation.line);
}

/** Whether an operation that ends in `ok` answers `false`, and is not just repeating its call's value. */
export function answersFalse({ input, output, outcome }: Operation): boolean {
  return outcome === 'ok' && output === false && input !== false;
}

/** For a collection, whose answers tell little unless one comes after something was added. */
export function unlessSeenAfterAdding(add: string, observes: (operation: Operation) => boolean): BuiltIn['weakPass'] {
  return {
    remark: `Nothing looked at the contents after any ${add}, so this pass says nothing about lost values.`,
    unless(operations) {
      const firstAdd = operations.find(({ f, outcome }) => f === add && outcome !== 'fail')?.call ?? Infinity;
      return operations.some((other) => other.outcome === 'ok' && other.return! > firstAdd && observes(other));
    },
  };
}

/** The return's value, if it has one and that is not the call's. */
export function otherOutput({ input, output }: Operation): Value | undefined {
  return output === null || equal(input, output) ? undefined : output;
}

/** The evidence of a call that has no value of its own, such as a read. */
export function pairingOfQuery({ input, output, outcome }: Operation): PairEvidence {
  if (outcome === 'ok' && !isPair(output)) return 'plain';
  return isPair(input) && input[1] === null ? 'keyed' : 'either';
}
