import { countWhile } from '../../count-while.ts';
import type { Operation, Value } from '../../history/history.ts';
import { Numbering } from '../../history/values.ts';
import { weakened } from '../search/attempt.ts';
import * as layout from './columns.ts';
import type { Register, RegisterEffect } from './columns.ts';

// V8 compiles a module's own constants into the code, but loads an import at every use.
const { never, none } = layout;

/** What an operation claims to have seen. */
export type Claim = 'read' | 'mismatch' | 'comparison';

/** The kinds of operation. The last two did not take effect. */
const [blind, read, comparison, mismatch, failed] = [0, 1, 2, 3, 4];
const claims: readonly (Claim | undefined)[] = [undefined, 'read', 'comparison', 'mismatch'];

const idle: RegisterEffect = { needs: undefined, refuses: undefined, writes: undefined };

/** What the operation did, or would have done had it not failed. */
export function intentOf(register: Register, operation: Operation): RegisterEffect {
  return register.access(operation.outcome === 'fail' ? weakened(operation) : operation) ?? idle;
}

export function claimOf({ refuses, writes }: RegisterEffect): Claim {
  return refuses !== undefined ? 'mismatch' : writes === undefined ? 'read' : 'comparison';
}

/** The operations of one key, numbered in the order of their calls. */
export interface OperationSource {
  size: number;
  /** It may build a new object. */
  operationAt(op: number): Operation;
  returnedAt(op: number): number | undefined;
}

/** What each operation of a key does to its register, in typed arrays, with values as integers from 1. */
export class RegisterEffects {
  readonly size: number;
  readonly initial: number;

  /** Fill them with `set`. */
  constructor(
    readonly source: OperationSource,
    readonly register: Register,
    readonly values: Numbering,
    readonly call: Int32Array = new Int32Array(source.size),
    readonly ret: Int32Array = new Int32Array(source.size),
    /** The value that an operation read or expected, and the one that it wrote or would have written. */
    readonly expected: Int32Array = new Int32Array(source.size),
    readonly intended: Int32Array = new Int32Array(source.size),
    private readonly kinds: Uint8Array = new Uint8Array(source.size),
  ) {
    this.size = source.size;
    this.initial = this.numberOf(register.initial);
  }

  static of(operations: readonly Operation[], register: Register): RegisterEffects {
    const operationAt = (op: number) => operations[op];
    const source = { size: operations.length, operationAt, returnedAt: (op: number) => operations[op].returnedAt };
    const effects = new RegisterEffects(source, register, new Numbering());
    operations.forEach((operation, op) => {
      const { call, outcome } = operation;
      const { needs, writes } = intentOf(register, operation);
      const failure = outcome !== 'fail' ? undefined : register.access(operation) ? 'mismatch' : 'other';
      const ret = outcome === 'info' ? never : operation.return!;
      effects.set(op, call, ret, effects.numberOf(needs), effects.numberOf(writes), failure);
    });
    return effects;
  }

  set(op: number, call: number, ret: number, expected: number, intended: number, failure?: 'mismatch' | 'other'): void {
    this.call[op] = call;
    this.ret[op] = ret;
    this.expected[op] = expected;
    this.intended[op] = intended;
    if (failure) this.kinds[op] = failure === 'mismatch' ? mismatch : failed;
    else if (expected !== none) this.kinds[op] = intended === none ? read : comparison;
  }

  numberOf(value: Value | undefined): number {
    return value === undefined ? none : this.values.of(value) + 1;
  }

  /** An array with a place for each value. */
  byValue(first: number): Int32Array {
    const array = new Int32Array(this.values.values.length + 1);
    return first === 0 ? array : array.fill(first);
  }

  /** How many operations were called before a position, which is also the number of the one that was called there. */
  calledBefore(position: number): number {
    return countWhile(this.call, (call) => call < position);
  }

  failed(op: number): boolean {
    return this.kinds[op] >= mismatch;
  }

  needs(op: number): number {
    return this.kinds[op] === read || this.kinds[op] === comparison ? this.expected[op] : none;
  }

  refuses(op: number): number {
    return this.kinds[op] === mismatch ? this.expected[op] : none;
  }

  /** A CAS from a value to itself writes nothing. */
  writes(op: number): number {
    return this.failed(op) || this.intended[op] === this.needs(op) ? none : this.intended[op];
  }

  /** Whether an order has any use for the operation. */
  matters(op: number): boolean {
    return this.writes(op) !== none || (this.ret[op] !== never && claims[this.kinds[op]] !== undefined);
  }

  /** The same, but where these operations claim to have seen nothing. That can only add orders. */
  ignoring(ignored: (op: number, claim: Claim) => boolean): RegisterEffects {
    const kinds = this.kinds.slice();
    for (let op = 0; op < kinds.length; op++) {
      const claim = claims[kinds[op]];
      if (claim !== undefined && ignored(op, claim)) kinds[op] = kinds[op] === mismatch ? failed : blind;
    }
    const access = (operation: Operation) => {
      const effect = this.register.access(operation);
      if (effect === undefined || !ignored(this.calledBefore(operation.call), claimOf(effect))) return effect;
      return effect.writes === undefined ? undefined : { ...idle, writes: effect.writes };
    };
    const { source, register, values, call, ret, expected, intended } = this;
    return new RegisterEffects(source, { ...register, access }, values, call, ret, expected, intended, kinds);
  }
}
