import type { Operation } from '../../history/history.ts';
import { canonical } from '../../history/values.ts';

/** Unknown operations that are alike, so that a search need only count how many of them it has used. */
export interface UnknownGroup {
  /** In the order of their calls. */
  ops: number[];
  /** What the model is shown for each of them. */
  shown: Operation;
  /** A state that one of them has changed, and the state that it led to. */
  example?: [unknown, unknown];
}

/**
 * Operations with one name are alike: a pure step does the same for each, unless it looks at another field. Nothing,
 * for an input that is not plain data and so cannot be compared.
 */
export function nameOf({ f, key, input, output, outcome, error }: Operation): string | undefined {
  try {
    return canonical([f, key, input, output, outcome, error]);
  } catch {
    return undefined;
  }
}

const look = Symbol('look');
/** All watched operations share these getters, which keeps their other fields quick to read. A Proxy's are slow. */
const watchedFields = Object.fromEntries(
  (['call', 'return', 'calledAt', 'returnedAt', 'line', 'process', 'client'] as const).map((field) => {
    function get(this: { [look]: () => Operation }): unknown {
      return this[look]()[field];
    }
    return [field, { get, enumerable: true }];
  }),
);

/** A copy of the operation that tells when a model looks at a field that is no part of its name, such as `process`. */
export function watched(operation: Operation, onLook: () => void): Operation {
  const { f, key, input, output, outcome, error } = operation;
  const copy = Object.defineProperty({ f, key, input, output, outcome, error }, look, {
    value() {
      onLook();
      return operation;
    },
  });
  return Object.defineProperties(copy, watchedFields) as Operation;
}
