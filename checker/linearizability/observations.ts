import { BadHistory, type Operation, type Value } from '../history/history.ts';
import { canonical, isList } from '../history/values.ts';
import type { JudgeResult } from '../judgement.ts';
import { isVeryFew } from './evidence.ts';
import { required, statesOf, type AnyModel } from './model.ts';

/** A model may throw at a call that the history never made. That says nothing either way, so the answer is `undefined`. */
function statesAfter(model: AnyModel, state: unknown, operation: Operation): readonly unknown[] | undefined {
  try {
    return statesOf(model.step(state, operation));
  } catch (error) {
    if (error instanceof BadHistory) return undefined;
    throw error;
  }
}

/** Another value of the same shape, which a model can compare without throwing. */
function altered(value: Value): Value {
  if (typeof value === 'number') return value + 1;
  if (typeof value === 'string') return `not ${value}`;
  if (value === null || typeof value === 'boolean') return !value;
  if (isList(value)) return value.length > 0 ? value.map(altered) : [0];
  return Object.fromEntries(Object.entries(value).map(([name, field]) => [name, altered(field)]));
}

/**
 * Whether a user's model makes anything of what this operation saw. It does if it refuses the operation in one of
 * these states, or if the operation changes none of them and could not have had just any answer.
 */
function dependsOnState(model: AnyModel, states: readonly unknown[], operation: Operation): boolean {
  const results = states.map((state) => statesAfter(model, state, operation));
  if (results.some((next) => next?.length === 0)) return true;
  const { output } = operation;
  const otherAnswers: Value[] = [null, !output, altered(output), 'another answer', []];
  if (!otherAnswers.some((other) => statesAfter(model, states[0], { ...operation, output: other })?.length === 0)) {
    return false;
  }
  const fingerprint = (state: unknown) => model.fingerprint?.(state) ?? canonical(state);
  return results.every((next, nth) => !next || fingerprint(next[0]) === fingerprint(states[nth]));
}

/** How many operations of a verified order saw the state, counted no further than `most`. */
export function countObservations(
  order: ArrayLike<number>,
  operations: readonly Operation[],
  model: AnyModel,
  most: number,
): number {
  let count = 0;
  let state = model.initial;
  // The first state, and the latest few that differ from the one before.
  const states = [state];
  for (let at = 0; at < order.length && count < most; at++) {
    const operation = operations[order[at]];
    if (model.observes) {
      if (required(model, operation) && model.observes(operation, operations)) count++;
      continue;
    }
    const [next = state] = statesAfter(model, state, operation) ?? [];
    if (next !== state && states.push(next) > 4) states.splice(1, 1);
    state = next;
    if (required(model, operation) && dependsOnState(model, states, operation)) count++;
  }
  return count;
}

/** The result for a history that has an order. If no operation saw the state, any store would have given it one. */
export function passResult(
  observations: number,
  total: number,
  order: JudgeResult['order'],
  isOwnModel: boolean,
): JudgeResult {
  const name = 'linearizable';
  const result = { violations: [], findings: [], order };
  if (observations === 0) {
    const remarks = ['The model never refused a call. Its step must return `illegal` for one that cannot happen.'];
    const guarantees = [{ name, status: 'untested', reason: 'no operation ever saw the state' } as const];
    return { ...result, guarantees, ...(isOwnModel && { remarks }) };
  }
  const remarks = [`Only ${observations} of ${total} operations saw the state, so little was tested.`];
  return { ...result, guarantees: [{ name, status: 'held' }], ...(isVeryFew(observations, total) && { remarks }) };
}
