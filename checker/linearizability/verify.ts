import type { Operation } from '../history/history.ts';
import { illegal, isOneOf, required, statesOf, type AnyModel } from './model.ts';
import { canonical } from '../history/values.ts';

function statesAfter(states: readonly unknown[], operation: Operation, model: AnyModel): unknown[] {
  const next = states.flatMap((state) => statesOf(model.step(state, operation)));
  return [...new Map(next.map((state) => [model.fingerprint?.(state) ?? canonical(state), state])).values()];
}

/**
 * Replays an order, given as indexes into `operations`, and returns what is wrong with it, if anything. It shares no
 * code with the searches, so that a pass never rests on their pruning.
 */
export function flawIn(
  order: readonly number[],
  operations: readonly Operation[],
  model: AnyModel,
): string | undefined {
  const placed = new Uint8Array(operations.length);
  let states = [model.initial];
  let latestCall = -1;
  for (let at = 0; at < order.length; at++) {
    const operation = operations[order[at]];
    if (placed[order[at]]++) return `operation ${operation.call} happens twice`;
    if (operation.outcome !== 'info') {
      if (!required(model, operation)) return `operation ${operation.call} failed, yet happens`;
      if (operation.return! < latestCall) return `operation ${operation.call} happens after a later one`;
    }
    latestCall = Math.max(latestCall, operation.call);

    const first = model.step(states[0], operation);
    if (states.length === 1 && first !== illegal && !isOneOf(first)) {
      states[0] = first;
      continue;
    }
    states = statesAfter(states, operation, model);
    if (states.length === 0) return `the model refuses operation ${operation.call}`;
  }
  for (let index = 0; index < operations.length; index++) {
    if (!placed[index] && required(model, operations[index]))
      return `operation ${operations[index].call} never happens`;
  }
  return undefined;
}
