import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { told } from '../explain/long-values.ts';
import { cycleAccount, type RegisterUse } from '../explain/cycle.ts';
import { generalExplainer } from '../explain/general.ts';
import { illegal, type AnyModel } from '../model.ts';
import { explainedSearch } from '../procedure.ts';
import { generalSearch } from '../search/general.ts';
import { elleAdvice, isListOfSteps } from '../../history/transactions.ts';
import { canonical, equal, isList, isPair, shown } from '../../history/values.ts';
import type { BuiltIn } from './built-in.ts';

type MicroOperation = readonly [f: string, register: Value, value: Value];
/** By name, the registers that do not hold their initial value. */
type Registers = ReadonlyMap<string, Value>;

const stepNames: readonly Value[] = ['read', 'r', 'write', 'w'];

const writes = ([f]: MicroOperation): boolean => f === 'write' || f === 'w';

function isTransaction(value: Value): value is readonly MicroOperation[] {
  return isList(value) && value.every((part) => isList(part) && part.length === 3 && stepNames.includes(part[0]));
}

/** Only the return knows what the reads saw. That of a transaction that only writes need not repeat it. */
function partsOf({ input, output, outcome }: Operation): readonly MicroOperation[] {
  return (
    outcome === 'ok' && isTransaction(output) && output.length > 0 ? output : (input ?? [])
  ) as readonly MicroOperation[];
}

function step(registers: Registers, operation: Operation, initial: Value): Registers | typeof illegal {
  const next = new Map(registers);
  for (const part of partsOf(operation)) {
    const [name, value] = [canonical(part[1]), part[2]];
    if (!writes(part)) {
      if (operation.outcome === 'ok' && !equal(next.has(name) ? next.get(name)! : initial, value)) return illegal;
    } else if (equal(value, initial)) next.delete(name);
    else next.set(name, value);
  }
  return next;
}

function describe(operation: Operation): string {
  const done = operation.outcome === 'ok';
  const parts = partsOf(operation).map((part) => {
    const [register, value] = [told(part[1]), told(part[2])];
    if (writes(part)) return `${done ? 'wrote' : 'write'} ${value} to ${register}`;
    return done ? `read ${value} from ${register}` : `read ${register}`;
  });
  return `${done ? '' : 'tried to '}${parts.join(', ')}`;
}

/** What a transaction found in each register before it wrote to it, and what it left there. */
function usesOf(operation: Operation): RegisterUse[] {
  const uses = new Map<string, RegisterUse>();
  for (const part of partsOf(operation)) {
    const name = shown(part[1], Infinity);
    const use = uses.get(name) ?? { register: name };
    if (writes(part)) use.writes = part[2];
    else if (operation.outcome === 'ok' && use.writes === undefined) use.needs = part[2];
    uses.set(name, use);
  }
  return [...uses.values()];
}

function withoutNilReads(operation: Operation): Operation {
  const parts = partsOf(operation);
  const kept = parts.filter((part) => writes(part) || part[2] !== null);
  return operation.outcome !== 'ok' || kept.length === parts.length
    ? operation
    : { ...operation, input: kept, output: kept };
}

function model(initial: Value = null): AnyModel {
  return {
    initial: new Map(),
    step: (registers: Registers, operation) => step(registers, operation, initial),
    fingerprint: (registers) => canonical(registers),
    readOnly: (operation) => !partsOf(operation).some(writes),
    observes: (operation) => !partsOf(operation).every(writes),
    noun: () => 'the transaction',
    describe,
    describeState(registers) {
      const changed = [...(registers as Registers)].map(([name, value]) => `${name} = ${told(value)}`);
      return changed.length === 0
        ? 'it was at the start'
        : `${changed.join(', ')}, with any other register as at the start`;
    },
  };
}

/** Registers that a transaction reads and writes at one instant, as in Knossos. */
export const multiRegister: BuiltIn = {
  name: 'multi-register',
  functions: ['txn', 'read', 'write'],

  validate(operation) {
    const { f, input, output, outcome, line } = operation;
    const asked = input === null && f === 'read' ? [] : input;
    const unknown = isListOfSteps(asked) && asked.find(([name]) => !stepNames.includes(name));
    if (unknown) {
      const problem = `the model multi-register knows the steps ${stepNames.map((name) => shown(name)).join(', ')}`;
      throw new BadHistory(`${problem}, but not ${shown(unknown[0])}, as in ${shown(unknown)}; ${elleAdvice}`, line);
    }
    if (!isTransaction(asked)) {
      const shape = 'a list of ["read" or "write", register, value]';
      throw new BadHistory(
        `the value of a transaction must be ${shape}, but it is ${shown(input)}; ${elleAdvice}`,
        line,
      );
    }
    if (outcome !== 'ok' || (input !== null && asked.every(writes) && !isTransaction(output))) return;
    const written = (parts: readonly MicroOperation[]) => canonical(parts.filter(writes).map((part) => part.slice(1)));
    if (!isTransaction(output) || output.length < asked.length || written(output) !== written(asked)) {
      throw new BadHistory(`this transaction must return itself with its reads filled in, not ${shown(output)}`, line);
    }
  },

  pairing: ({ input }) => (isPair(input) && !isListOfSteps(input) ? 'keyed' : 'plain'),

  withoutNilReads,
  model,

  procedure(initial = null) {
    const search = generalSearch(model(initial));
    return explainedSearch(search, () =>
      generalExplainer(model(initial), search, 'the store', (facts, wording) =>
        cycleAccount(facts, wording, initial, usesOf),
      ),
    );
  },
};
