import { BadHistory, type Operation, type Value } from '../history/history.ts';
import { canonical } from '../history/values.ts';
import type { JudgeResult } from '../judgement.ts';
import { isVeryFew } from './evidence.ts';
import { required, statesOf, type AnyModel } from './model.ts';

/** A model that throws at a call which the history never made has not accepted that call. */
function statesAfter(model: AnyModel, state: unknown, operation: Operation): readonly unknown[] {
  try {
    return statesOf(model.step(state, operation));
  } catch (error) {
    if (error instanceof BadHistory) return [];
    throw error;
  }
}

/**
 * Whether a user's model makes anything of what this operation saw. It does if it refuses the operation in one of
 * these states, or if the operation changes none of them and could not have had just any answer.
 */
function dependsOnState(model: AnyModel, states: readonly unknown[], operation: Operation): boolean {
  const results = states.map((state) => statesAfter(model, state, operation));
  if (results.some((next) => next.length === 0)) return true;
  const { output } = operation;
  const otherAnswers: Value[] = [null, !output, typeof output === 'number' ? output + 1 : 'another answer', []];
  if (otherAnswers.every((other) => statesAfter(model, states[0], { ...operation, output: other }).length > 0)) {
    return false;
  }
  const fingerprint = (state: unknown) => model.fingerprint?.(state) ?? canonical(state);
  return results.every(([next], nth) => fingerprint(next) === fingerprint(states[nth]));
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
      if (required(model, operation) && model.observes(operation)) count++;
      continue;
    }
    const [next = state] = statesAfter(model, state, operation);
    if (next !== state && states.push(next) > 4) states.splice(1, 1);
    state = next;
    if (required(model, operation) && dependsOnState(model, states, operation)) count++;
  }
  return count;
}

/** The result for a history that has an order. If no operation saw the state, any store would have given it one. */
export function passResult(observations: number, total: number, order: JudgeResult['order']): JudgeResult {
  const name = 'linearizable';
  const result = { violations: [], findings: [], order };
  if (observations === 0) {
    return { ...result, guarantees: [{ name, status: 'untested', reason: 'no operation ever saw the state' }] };
  }
  const remarks = [`Only ${observations} of ${total} operations saw the state, so little was tested.`];
  return { ...result, guarantees: [{ name, status: 'held' }], ...(isVeryFew(observations, total) && { remarks }) };
}
