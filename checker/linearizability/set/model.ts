import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import { canonical, isList, isPair, Numbering, shown } from '../../history/values.ts';
import { told, toldInParts } from '../explain/long-values.ts';
import { Bag, bagIdentity } from '../collections/bag.ts';
import { initialValues } from '../collections/models.ts';
import { illegal, type AnyModel } from '../model.ts';
import { unlessSeenAfterAdding, type BuiltIn } from '../models/built-in.ts';
import { answerOf, elementsOf } from './elements.ts';
import { setProcedure } from './procedure.ts';

function describe(operation: Operation): string {
  const { f, input, outcome } = operation;
  const [element, answer] = [told(input), answerOf(operation)];
  if (f === 'read') return outcome === 'ok' ? `read ${toldInParts(canonical(elementsOf(operation)))}` : 'tried to read';
  if (outcome !== 'ok') return `tried to ${f === 'contains' ? 'look for' : f} ${element}`;
  if (f === 'contains') return `found ${element} ${answer ? 'present' : 'absent'}`;
  if (answer === false) return `tried to ${f} ${element}, and found it ${f === 'add' ? 'present' : 'absent'}`;
  return `${f === 'add' ? 'added' : 'removed'} ${element}`;
}

const observes = (operation: Operation): boolean => operation.f === 'read' || answerOf(operation) !== undefined;

function modelOf(initial: readonly Value[]): AnyModel {
  const elements = new Numbering();
  const numbered = (values: readonly Value[]) => new Set(values.map((value) => elements.of(value)));

  function step(set: Bag, operation: Operation): Bag | typeof illegal {
    const { f, input, outcome } = operation;
    if (f === 'read') {
      if (outcome !== 'ok') return set;
      const read = elementsOf(operation);
      const same = read.length >= set.size && read.every((value) => set.has(elements.of(value)));
      return same && numbered(read).size === set.size ? set : illegal;
    }
    const element = elements.of(input);
    const [present, answer] = [set.has(element), answerOf(operation)];
    if (f === 'contains') return answer === !present ? illegal : set;
    const changes = present === (f === 'remove');
    if (answer === !changes) return illegal;
    return changes ? set.with(element, present ? -1 : 1) : set;
  }

  return {
    initial: Bag.of(numbered(initial)),
    step,
    ...bagIdentity,
    readOnly: (operation) => operation.f === 'read' || operation.f === 'contains' || answerOf(operation) === false,
    observes,
    noun: ({ f, input }) =>
      f === 'read' ? 'the read' : `the ${{ contains: 'lookup', remove: 'removal' }[f] ?? 'addition'} of ${told(input)}`,
    describe,
    describeState: (set) => toldInParts(canonical((set as Bag).members().map((element) => elements.values[element]))),
  };
}

/** Elements to add, remove and look for, and a read of them all, as in Jepsen's set workload. */
export const set: BuiltIn = {
  name: 'set',
  functions: ['add', 'remove', 'contains', 'read'],
  aliases: { insert: 'add', delete: 'remove', 'contains?': 'contains' },

  validate(operation) {
    const { f, output, outcome, line } = operation;
    if (outcome !== 'ok') return;
    if (f === 'read' && output !== null && !isList(output)) {
      throw new BadHistory(`a read of a set must answer the list of its elements, not ${shown(output)}`, line);
    }
    if (f === 'contains' && typeof answerOf(operation) !== 'boolean') {
      throw new BadHistory(`a contains must answer true or false, not ${shown(output)}`, line);
    }
  },

  // An element may be a list of two, so only a read that is called with a key shows that there are keys.
  pairing: ({ f, input }) => (!isPair(input) ? 'plain' : f === 'read' ? 'keyed' : 'either'),

  weakPass: unlessSeenAfterAdding('add', observes),
  model: (initial) => modelOf(initialValues(initial)),
  procedure: (initial) => setProcedure(initialValues(initial), modelOf),
};
