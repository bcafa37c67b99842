import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { canonical, equal, isList, isPair, Numbering, shown } from '../../history/values.ts';
import type { Violation } from '../../judgement.ts';
import { told, toldInParts } from '../explain/long-values.ts';
import { explain, subjectOf, violationOf, type FailedSearch } from '../explain/explain.ts';
import { generalExplainer, wordingOf } from '../explain/general.ts';
import { illegal, type AnyModel } from '../model.ts';
import { answersFalse, otherOutput, pairingOfQuery, unlessSeenAfterAdding, type BuiltIn } from '../models/built-in.ts';
import type { Procedure } from '../procedure.ts';
import type { Search } from '../search/attempt.ts';
import { generalSearch } from '../search/general.ts';
import { CollectionAccounts, type CollectionWords } from './accounts.ts';
import { Bag, bagIdentity } from './bag.ts';
import { CollectionSearch, type Discipline } from './decide.ts';
import { withoutDrains } from './drain.ts';
import { inventoryOf } from './items.ts';
import { arrangeQueue, arrangeUnordered } from './queue.ts';
import { arrangeStack } from './stack.ts';

/** The part of a model that holds the values. Each step takes constant time, so that long histories can be replayed. */
type Contents = Pick<AnyModel, 'initial' | 'step' | 'fingerprint' | 'identity'> & {
  valuesOf(this: void, state: unknown): Value[];
};

/** A stretch of a list that only ever grows, and that many states share. */
interface QueueState {
  log: Value[];
  head: number;
  tail: number;
}

function queueContents(initial: readonly Value[]): Contents {
  const valuesOf = ({ log, head, tail }: QueueState) => log.slice(head, tail);
  return {
    initial: { log: [...initial], head: 0, tail: initial.length },
    step(queue: QueueState, { f, input, output, outcome }) {
      const { log, head, tail } = queue;
      if (f === 'enqueue') {
        if (tail === log.length) log.push(input);
        if (log[tail] === input) return { log, head, tail: tail + 1 };
        return { log: [...valuesOf(queue), input], head: 0, tail: tail - head + 1 };
      }
      if (outcome !== 'info' && !equal(output, head < tail ? log[head] : null)) return illegal;
      return head < tail ? { log, head: head + 1, tail } : queue;
    },
    fingerprint: (queue: QueueState) => canonical(valuesOf(queue)),
    valuesOf,
  };
}

type StackState = { top: Value; below: StackState } | null;

function stackContents(initial: readonly Value[]): Contents {
  function valuesOf(stack: StackState): Value[] {
    const values: Value[] = [];
    for (let rest = stack; rest !== null; rest = rest.below) values.push(rest.top);
    return values.reverse();
  }
  return {
    initial: initial.reduce<StackState>((below, top) => ({ top, below }), null),
    step(stack: StackState, { f, input, output, outcome }) {
      if (f === 'push') return { top: input, below: stack };
      return outcome === 'info' || equal(output, stack?.top ?? null) ? (stack?.below ?? null) : illegal;
    },
    fingerprint: (stack: StackState) => canonical(valuesOf(stack)),
    valuesOf,
  };
}

function bagContents(initial: readonly Value[]): Contents {
  const values = new Numbering();
  return {
    initial: Bag.of(initial.map((value) => values.of(value))),
    step(bag: Bag, { f, input, output, outcome }) {
      if (f === 'enqueue') return bag.with(values.of(input), 1);
      // A dequeue without an answer helps only to empty the queue, and can wait until then. So it may take any value.
      // Which one depends on this numbering, so a search and its verifier must share it.
      if (outcome === 'info') return bag.size === 0 ? bag : bag.with(bag.members()[0], -1);
      if (output === null) return bag.size === 0 ? bag : illegal;
      return bag.has(values.of(output)) ? bag.with(values.of(output), -1) : illegal;
    },
    ...bagIdentity,
    valuesOf: (bag: Bag) => bag.members().map((member) => values.values[member]),
  };
}

export function initialValues(initial: Value = null): readonly Value[] {
  if (initial === null || isList(initial)) return initial ?? [];
  throw new BadHistory(`the initial value must be a list, such as [1, 2], but it is ${shown(initial)}`);
}

function modelOf({ valuesOf, ...contents }: Contents, words: CollectionWords): AnyModel {
  const isAdd = ({ f }: Operation) => f === words.add;
  return {
    ...contents,
    observes: (operation) => !isAdd(operation),
    readOnly: (operation) => !isAdd(operation) && operation.outcome === 'ok' && operation.output === null,
    kindOf: ({ f, input, output, outcome }) =>
      f !== words.add && outcome === 'info' ? f : `${f} ${canonical(f === words.add ? input : output)}`,
    noun: (operation) => (isAdd(operation) ? `the ${words.add} of ${told(operation.input)}` : `the ${words.remove}`),
    describe(operation) {
      const { f, input, output, outcome } = operation;
      if (isAdd(operation)) return `${outcome === 'ok' ? words.added : `tried to ${f}`} ${told(input)}`;
      if (outcome !== 'ok') return `tried to ${f}`;
      return output === null ? 'found it empty' : `${words.removed} ${told(output)}`;
    },
    describeState: (state) => toldInParts(canonical(valuesOf(state))),
  };
}

/** Unique values in a collection that starts empty have a procedure of their own. The general search takes the rest. */
function procedureOf(model: AnyModel, startsEmpty: boolean, discipline: Discipline, words: CollectionWords): Procedure {
  const general = generalSearch(model);
  const inventoryIn = (operations: readonly Operation[]) =>
    startsEmpty ? inventoryOf(operations, words.add) : undefined;

  const search: Search = (operations, effort, budget) => {
    const inventory = inventoryIn(operations);
    if (inventory === undefined) return general(operations, effort, budget);
    const collection = new CollectionSearch(inventory, operations, discipline);
    const order = collection.findOrder(effort === 0 ? 1 : 8 ** effort, budget);
    if (order) return { verdict: 'pass', order: () => order };
    if (inventory.bad.length > 0 || collection.obstacles().length > 0) return { verdict: 'violation', fitsUntil: 0 };
    return effort < 2 ? { verdict: 'inconclusive', fitsUntil: -1 } : general(operations, effort - 2, budget);
  };

  function provenViolations({ key, operations }: FailedSearch): Violation[] {
    const inventory = inventoryIn(operations);
    if (inventory === undefined) return [];
    const wording = wordingOf(model);
    const subject = subjectOf(key, words.thing);
    const accounts = new CollectionAccounts(operations, subject, words, wording, discipline.takes === 'newest');
    const firstOfEachKind = new Map(inventory.bad.toReversed().map((bad) => [bad.anomaly, bad]));
    return [
      ...[...firstOfEachKind.values()].map((bad) => accounts.ofBadRemoval(bad)),
      ...new CollectionSearch(inventory, operations, discipline).obstacles().map((found) => accounts.ofObstacle(found)),
    ].map((account) => violationOf(key, account, account.operations.at(-1), wording));
  }

  return {
    search,
    explain(failure) {
      const proven = provenViolations(failure);
      return proven.length > 0 ? proven : [explain(failure, search, generalExplainer(model, search, words.thing))];
    },
  };
}

function collection(
  name: string,
  words: CollectionWords,
  contents: (initial: readonly Value[]) => Contents,
  discipline: Discipline,
): BuiltIn {
  return {
    name,
    functions: [words.add, words.remove],

    validate({ f, input, output, outcome, line }) {
      if (f === words.add && input === null) {
        throw new BadHistory(`this ${f} has no value; null cannot be one, because it stands for empty`, line);
      }
      if (f === 'drain' && outcome === 'ok' && (!isList(output) || output.includes(null))) {
        throw new BadHistory(`a drain must answer the list of the values that it got, not ${shown(output)}`, line);
      }
    },

    isRefusal: (operation) => operation.f === words.add && answersFalse(operation),

    pairing(operation) {
      // A value may be a list of two, so only a removal that is called with a key shows that there are keys.
      if (operation.f === words.add) return isPair(operation.input) ? 'either' : 'plain';
      return isPair(operation.input) ? pairingOfQuery(operation) : 'plain';
    },

    weakPass: unlessSeenAfterAdding(words.add, ({ f }) => f !== words.add),
    returnedInput: (operation) => (operation.f === words.add ? otherOutput(operation) : undefined),
    model: (initial) => modelOf(contents(initialValues(initial)), words),
    procedure: (initial, _, model) => procedureOf(model, initialValues(initial).length === 0, discipline, words),
  };
}

function anyQueue(name: string, contents: (initial: readonly Value[]) => Contents, discipline: Discipline): BuiltIn {
  const words = { thing: 'the queue', add: 'enqueue', added: 'enqueued', remove: 'dequeue', removed: 'dequeued' };
  return {
    ...collection(name, words, contents, discipline),
    functions: ['enqueue', 'dequeue', 'drain'],
    aliases: { enq: 'enqueue', offer: 'enqueue', deq: 'dequeue', poll: 'dequeue' },
    expand: (operations, initial) =>
      withoutDrains(operations, discipline.takes !== 'any', initialValues(initial).length).toSorted(
        (a, b) => a.call - b.call,
      ),
  };
}

export const queue = anyQueue('queue', queueContents, { takes: 'oldest', arrange: arrangeQueue });

export const unorderedQueue = anyQueue('unordered-queue', bagContents, { takes: 'any', arrange: arrangeUnordered });

export const stack = collection(
  'stack',
  { thing: 'the stack', add: 'push', added: 'pushed', remove: 'pop', removed: 'popped' },
  stackContents,
  { takes: 'newest', arrange: arrangeStack },
);
