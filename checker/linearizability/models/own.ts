import { BadHistory, type Operation } from '../../history/history.ts';
import { shown } from '../../history/values.ts';
import { illegal, statesOf, type AnyModel } from '../model.ts';
import { StateComparison } from '../search/states.ts';

const hooks = ['partition', 'fingerprint', 'readOnly', 'sawState', 'describe', 'describeState'] as const;

/** Steps that would otherwise be taken for states, and turn a violation into a pass. */
function misuseIn(result: unknown, initial: unknown): string | undefined {
  if (Array.isArray(result)) {
    const verdictFirst = !Array.isArray(initial) && result.length === 2 && typeof result[0] === 'boolean';
    return verdictFirst ? 'returned [boolean, state]' : undefined;
  }
  if (result === undefined) return 'returned nothing, as if it did not know this operation';
  if (result instanceof Promise) return 'returned a promise';
  if (typeof result === 'symbol' && result !== illegal) return 'returned an unknown symbol';
  return result === false && typeof initial !== 'boolean' ? 'returned false' : undefined;
}

/** A user's model, wrapped so that its mistakes stop the check and name the operation, and never sway the verdict. */
export function guarded(given: unknown, initial: unknown): AnyModel {
  const model = given as AnyModel | undefined;
  if (typeof model?.step !== 'function' || model.initial === undefined) {
    throw new TypeError('a model must have an `initial` state and a `step(state, call)` function');
  }
  for (const hook of hooks) {
    if (!['function', 'undefined'].includes(typeof model[hook])) {
      throw new TypeError(`a model's \`${hook}\` must be a function`);
    }
  }
  const fingerprint = model.fingerprint?.bind(model);
  const asData = new StateComparison({});
  const summary = fingerprint ?? ((state: unknown) => asData.hash(state));
  let steps = 0;

  function checkUnchanged(before: unknown, state: unknown, result: unknown, operation: Operation): void {
    if (typeof before !== 'string' && typeof before !== 'number') {
      throw new Error('its fingerprint must be a string or a number');
    }
    if (!Object.is(summary(state), before)) throw new Error('its step changed the state, but must return a new one');
    if (model!.readOnly?.(operation) && statesOf(result).some((next) => summary(next) !== before)) {
      throw new Error('it calls this operation read-only, but its step leads to another state');
    }
  }

  return {
    initial: initial === undefined ? model.initial : initial,
    step(state, operation) {
      try {
        // Mistakes show early, and looking for them at every step would double the work.
        const isWatched = ++steps % 64 === 0 || steps < 2000;
        const before = isWatched ? summary(state) : undefined;
        const result = model.step(state, operation);
        const misuse = misuseIn(result, model.initial);
        if (misuse) throw new Error(`its step ${misuse}, but must return the next state or \`illegal\``);
        if (isWatched) checkUnchanged(before, state, result, operation);
        return result;
      } catch (error) {
        throw failureAt(operation, error);
      }
    },
    partition: model.partition && blaming((operation) => model.partition!(operation)),
    readOnly: model.readOnly && blaming((operation) => Boolean(model.readOnly!(operation))),
    sawState: model.sawState && blaming((operation) => Boolean(model.sawState!(operation))),
    fingerprint,
    describe: model.describe?.bind(model),
    describeState: model.describeState?.bind(model),
  };
}

function failureAt({ f, line }: Operation, error: unknown): BadHistory {
  const message = error instanceof Error ? error.message : String(error);
  return new BadHistory(`the model failed at this ${shown(f)}: ${message}`, line);
}

function blaming<Result>(hook: (operation: Operation) => Result): (operation: Operation) => Result {
  return (operation) => {
    try {
      return hook(operation);
    } catch (error) {
      throw failureAt(operation, error);
    }
  };
}
