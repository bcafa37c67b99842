import type { Operation, Value } from '../../history/history.ts';
import { isList, Numbering } from '../../history/values.ts';
import type { RegisterEffect, Register } from '../register/columns.ts';

/** The answer of an operation on one element, if it has one: whether it found the element, or changed the set. */
export function answerOf({ f, input, output, outcome }: Operation): boolean | undefined {
  if (outcome !== 'ok') return undefined;
  if (f === 'contains') return (isList(output) ? output[1] : output) as boolean;
  return typeof output === 'boolean' && typeof input !== 'boolean' ? output : undefined;
}

/** What an `add`, a `remove` or a `contains` does to its element, which is a register of `true` and `false`. */
export function elementAccess(operation: Operation): RegisterEffect | undefined {
  const { f, outcome } = operation;
  const answer = answerOf(operation);
  if (outcome === 'fail' || (f === 'contains' && answer === undefined)) return undefined;
  if (f === 'contains') return { needs: answer, refuses: undefined, writes: undefined };
  const result = f === 'add';
  if (answer === false) return { needs: result, refuses: undefined, writes: undefined };
  return { needs: answer && !result, refuses: undefined, writes: result };
}

/** The elements that a read returned. A set that nobody has added to may be absent. */
export const elementsOf = ({ output }: Operation): readonly Value[] => (output ?? []) as readonly Value[];

/** The operations of a set, by the element that they concern. Elements are numbered from 0. */
export class SetIndex {
  readonly elements = new Numbering();
  readonly initial: Set<number>;
  /** By element: the indexes of the operations on it alone. */
  readonly direct: number[][] = [];
  /** The reads that were answered, in the order of their calls, each with the elements that it returned. */
  readonly reads: { op: number; members: Set<number> }[] = [];

  constructor(
    readonly operations: readonly Operation[],
    initial: readonly Value[],
  ) {
    const numbered = (values: readonly Value[]) => new Set(values.map((value) => this.elements.of(value)));
    this.initial = numbered(initial);
    for (const [op, operation] of operations.entries()) {
      if (operation.f !== 'read') (this.direct[this.elements.of(operation.input)] ??= []).push(op);
      else if (operation.outcome === 'ok') this.reads.push({ op, members: numbered(elementsOf(operation)) });
    }
    for (let element = 0; element < this.elements.values.length; element++) this.direct[element] ??= [];
  }

  /**
   * One element as a register, with the indexes of its operations. A read that lacks the element is left out if it
   * ended before the first of them or, where the element was removed, began after the last. That can only add orders.
   */
  project(element: number): { ops: number[]; register: Register } {
    const { operations } = this;
    const direct = this.direct[element];
    const initial = this.initial.has(element);
    if (this.reads.length === 0) return { ops: direct, register: { initial, access: elementAccess } };
    const [first, last] = [operations[direct[0]], operations[direct.at(-1)!]];
    const from = initial ? -1 : (first?.call ?? Infinity);
    const until = last?.f === 'remove' && last.outcome === 'ok' ? last.return! : Infinity;
    const reads = this.reads.filter(
      ({ op, members }) => members.has(element) || (operations[op].return! > from && operations[op].call < until),
    );
    const found = new Map(reads.map(({ op, members }) => [operations[op].call, members.has(element)]));
    const access = (operation: Operation): RegisterEffect | undefined => {
      if (operation.f !== 'read') return elementAccess(operation);
      if (operation.outcome !== 'ok') return undefined;
      return { needs: found.get(operation.call), refuses: undefined, writes: undefined };
    };
    return { ops: [...direct, ...reads.map(({ op }) => op)].sort((a, b) => a - b), register: { initial, access } };
  }
}
