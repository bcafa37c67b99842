import type { Operation, Value } from '../history/history.ts';

/** What a step returns when the operation cannot happen in that state. It is `Symbol.for('fencepost.illegal')`. */
export const illegal: unique symbol = Symbol.for('fencepost.illegal');

const alternatives: unique symbol = Symbol.for('fencepost.oneOf');

/** Several states that one step may lead to. */
export interface OneOf<State> {
  readonly [alternatives]: readonly State[];
}

/** What a step returns when it may lead to any of several states. */
export function oneOf<State>(...states: State[]): OneOf<State> {
  return { [alternatives]: states };
}

/** An operation as a model sees it. */
export type Call<Input = Value, Output = Value> = Pick<Operation, 'f' | 'key' | 'process' | 'error'> & {
  input: Input;
} & (
    | { outcome: 'ok' | 'fail'; output: Output }
    /** Nobody saw its answer: the step must say what it does, whatever the answer was. */
    | { outcome: 'info'; output: null }
  );

/** How an object behaves when its operations happen one at a time. Every function must be pure. */
export interface Model<State, Input = Value, Output = Value> {
  /** The state before any operation; of each part, where the model has a `partition`. */
  initial: State;
  /** The state after the call, `illegal` if it cannot give that output in this state, or `oneOf` several states. */
  step(state: State, call: Call<Input, Output>): State | typeof illegal | OneOf<State>;
  /** Names the independent part, such as a key, that a call works on. Parts are checked apart, which is much faster. */
  partition?(call: Call<Input, Output>): Value;
  /** Equal for states that behave alike, and only for those. By default states are compared as data. */
  fingerprint?(state: State): string | number;
  /** Whether the call leaves every state as it is. The search takes such a call as soon as it fits. */
  readOnly?(call: Call<Input, Output>): boolean;
  /** Whether a failed call still saw the state, as a refused CAS does. Other failed calls never reach `step`. */
  sawState?(call: Call<Input, Output>): boolean;
  /** What the call did, for explanations: `dequeued 3`. */
  describe?(call: Call<Input, Output>): string;
  /** A state, for explanations. */
  describeState?(state: State): string;
}

/** A model as the search holds it, whatever its own types. */
export interface AnyModel {
  initial: unknown;
  step(state: unknown, operation: Operation): unknown;
  partition?(operation: Operation): Value;
  fingerprint?(state: unknown): string | number;
  readOnly?(operation: Operation): boolean;
  sawState?(operation: Operation): boolean;
  /** Built-in: whether an operation that must be in every order says anything about the state. `all` are those of its key. */
  observes?(operation: Operation, all: readonly Operation[]): boolean;
  /** Built-in: a name that operations share only if they have one effect in every state. */
  kindOf?: (operation: Operation) => string | undefined;
  /** Built-in: whether the operation is illegal in this state and in every state that can follow it. */
  rulesOut?(state: unknown, operation: Operation): boolean;
  /** Built-in: a quicker way than `fingerprint` to tell which states are the same. */
  identity?: { hash(state: unknown): number; same(a: unknown, b: unknown): boolean };
  /** Built-in: `the enqueue of 3`. */
  noun?(operation: Operation): string;
  describe?(operation: Operation): string;
  describeState?: (state: unknown) => string;
}

export function isOneOf(result: unknown): result is OneOf<unknown> {
  return typeof result === 'object' && result !== null && alternatives in result;
}

/** The states that a step's result stands for. */
export function statesOf(result: unknown): readonly unknown[] {
  if (result === illegal) return [];
  return isOneOf(result) ? result[alternatives].filter((state) => state !== illegal) : [result];
}

/** Whether every order must hold this operation. One with an unknown outcome may be there or not. */
export function required(model: AnyModel, operation: Operation): boolean {
  return operation.outcome === 'ok' || (operation.outcome === 'fail' && (model.sawState?.(operation) ?? false));
}
