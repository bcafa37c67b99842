import type { Operation } from '../../history/history.ts';
import { handful } from '../evidence.ts';
import { required, type AnyModel } from '../model.ts';
import { countObservations } from '../observations.ts';
import type { QuickPass } from '../procedure.ts';
import { Replay } from '../verify.ts';
import type { Budget } from './budget.ts';

/**
 * Offers the known operations to the verifier in the order of their calls, and those that it refuses again after each
 * that it takes. Many recordings of a correct object pass that way, with one step of the model for each operation.
 * Only the verifier builds the order, so one that is returned is verified. Giving up proves nothing.
 */
function verifiedOrder(operations: readonly Operation[], model: AnyModel, budget: Budget): number[] | undefined {
  const replay = new Replay(operations, model);
  const order: number[] = [];
  const waiting: number[] = [];

  function takes(op: number): boolean {
    budget.spend(8);
    return replay.take(op) === undefined && order.push(op) > 0;
  }

  function takeWaiting(): void {
    for (let at = 0; at < waiting.length && !replay.hasSeveralStates; at++) {
      if (!takes(waiting[at])) continue;
      waiting.splice(at, 1);
      at = -1;
    }
  }

  const isOverdue = (call: number) => waiting.some((op) => operations[op].return! < call);

  const offeredAll = operations.every((operation, op) => {
    if (!required(model, operation)) return true;
    // The states of a model that has choices can multiply with each step.
    if (replay.hasSeveralStates || (waiting.length > 0 && isOverdue(operation.call))) return false;
    if (!takes(op)) waiting.push(op);
    else if (waiting.length > 0) takeWaiting();
    return true;
  });
  return offeredAll && replay.flawAtEnd() === undefined ? order : undefined;
}

/** Tries to pass the parts of one history. */
export function callOrderSearch(model: AnyModel) {
  let counted = 0;
  return (operations: readonly Operation[], budget: Budget): QuickPass | undefined => {
    const order = verifiedOrder(operations, model, budget);
    if (order === undefined) return undefined;
    const observations = countObservations(order, operations, model, handful - counted);
    counted += observations;
    return { calls: new Int32Array(order.map((op) => operations[op].call)), observations };
  };
}
