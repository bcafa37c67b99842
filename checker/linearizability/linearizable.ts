import { advice } from './advice.ts';
import { generalExplainer } from './explain/general.ts';
import { mutexExplainer, registerExplainer } from './explain/register.ts';
import { BadHistory, type History, type Operation, type Value } from '../history/history.ts';
import type { CheckOptions, Judge, JudgeResult } from '../judgement.ts';
import type { Model } from './model.ts';
import { unknownOperation, type BuiltIn } from './models/built-in.ts';
import * as casRegisters from './models/cas-register.ts';
import * as kvs from './models/kv.ts';
import * as multiRegisters from './models/multi-register.ts';
import * as mutexes from './models/mutex.ts';
import { guarded } from './models/own.ts';
import { pairingOf, unpaired } from './models/pairs.ts';
import { plainWord } from '../history/pairing.ts';
import { judgeParts, type Part } from './parts.ts';
import { registerSearch } from './register/search.ts';
import { generalSearch } from './search/general.ts';
import { Numbering } from '../history/values.ts';

const guarantees = ['linearizable'];

/** Operations by their keys. */
class Split {
  private readonly keys = new Numbering();
  private readonly groups: Operation[][] = [];

  add(key: Value, operation: Operation): void {
    const number = this.keys.of(key);
    if (number === this.groups.length) this.groups.push([operation]);
    else this.groups[number].push(operation);
  }

  all(): Pick<Part, 'key' | 'operations'>[] {
    return this.groups.map((operations, number) => ({ key: this.keys.values[number], operations }));
  }
}

/** `READ` is `read`. */
function respelled(operation: Operation, builtIn: BuiltIn): Operation {
  if (builtIn.functions.includes(operation.f)) return operation;
  const f = plainWord(operation.f);
  if (!builtIn.functions.includes(f)) throw unknownOperation(builtIn, operation);
  return { ...operation, f };
}

function partsOf(operations: readonly Operation[], builtIn: BuiltIn, initial: Value | undefined): Part[] {
  const model = builtIn.model(initial);
  const parts = new Split();
  for (let index = 0; index < operations.length; index++) {
    const operation = respelled(operations[index], builtIn);
    builtIn.validate(operation);
    parts.add(operation.key, operation);
  }
  return parts.all().map(({ key, operations }) => {
    const register = builtIn.register?.(initial, operations);
    if (register !== undefined) {
      const explainer = () => (builtIn === mutexes.mutex ? mutexExplainer : registerExplainer)(register);
      return { key, operations, model, search: registerSearch(register), explainer };
    }
    const search = generalSearch(builtIn.narrowed?.(initial, operations) ?? model);
    return { key, operations, model, search, explainer: () => generalExplainer(model, search, 'the store') };
  });
}

async function judgeBuiltIn(builtIn: BuiltIn, history: History, options: CheckOptions): Promise<JudgeResult> {
  const started = performance.now();
  const judge = (operations: readonly Operation[]) =>
    judgeParts(partsOf(operations, builtIn, options.initial), options, started);
  if (history.operations.some(({ key }) => key !== null)) return judge(history.operations);

  const operations = history.operations.map((operation) => respelled(operation, builtIn));
  const pairing = pairingOf(operations, builtIn);
  if (pairing === 'plain') return judge(operations);

  const keyed = operations.map(unpaired);
  const ruling = { ...(await judge(keyed)), understood: () => ({ ...history, operations: keyed }) };
  if (pairing === 'keyed') return ruling;
  const plain = await judge(operations);
  const statuses = [plain, ruling].map(({ guarantees }) => guarantees[0].status);
  if (statuses[0] === statuses[1] || statuses[0] === 'inconclusive') return plain;
  if (statuses[1] === 'inconclusive') return ruling;
  throw new BadHistory(
    "every value is a list of two, and the verdict depends on whether these are Jepsen's [key value] pairs; " +
      'give each event a "key" field',
    operations[0].line,
  );
}

function builtInJudge(builtIn: BuiltIn): Judge {
  return {
    name: builtIn.name,
    guarantees,
    advice,
    judge: (history, options) => judgeBuiltIn(builtIn, history, options),
  };
}

/** Each key holds a value, with the operations `read`, `write` and `cas`. `null` is an absent key. */
export const casRegister = builtInJudge(casRegisters.casRegister);
/** Each key holds a string, with the operations `get`, `put` and `append`. */
export const kv = builtInJudge(kvs.kv);
/** Each key is a lock, with the operations `acquire` and `release`. */
export const mutex = builtInJudge(mutexes.mutex);
/** Registers that the operation `txn` reads and writes at one instant. */
export const multiRegister = builtInJudge(multiRegisters.multiRegister);

/** The judges of the built-in models. The default comes first. */
export const modelJudges: readonly Judge[] = [casRegister, kv, mutex, multiRegister];

/** The judge of whether a history is linearizable under a model of your own. */
export function linearizable<State, Input = Value, Output = Value>(
  given: Model<State, Input, Output>,
  name = 'own',
): Judge {
  guarded(given, undefined);
  return {
    name,
    guarantees,
    advice,
    judge(history, options) {
      const started = performance.now();
      const model = guarded(given, options.initial);
      const search = generalSearch(model);
      const explainer = () => generalExplainer(model, search, 'the object');
      const parts = new Split();
      for (const given of history.operations) {
        // An answer that did not come is no answer, whatever the event carried in its place.
        const operation = given.outcome === 'info' ? { ...given, output: null } : given;
        parts.add(model.partition?.(operation) ?? null, operation);
      }
      return judgeParts(
        parts.all().map((part) => ({ ...part, model, search, explainer })),
        options,
        started,
      );
    },
  };
}
