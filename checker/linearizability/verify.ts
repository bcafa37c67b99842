import type { Operation } from '../history/history.ts';
import { illegal, isOneOf, required, statesOf, type AnyModel } from './model.ts';
import { canonical } from '../history/values.ts';

/**
 * The verifier. It replays an order, one index into `operations` at a time. It uses no code of the searches, so that a
 * pass never rests on their pruning.
 */
export class Replay {
  private readonly placed: Uint8Array;
  private states: unknown[];
  private latestCall = -1;

  constructor(
    private readonly operations: readonly Operation[],
    private readonly model: AnyModel,
  ) {
    this.placed = new Uint8Array(operations.length);
    this.states = [model.initial];
  }

  get hasSeveralStates(): boolean {
    return this.states.length > 1;
  }

  /** Adds the operation to the order, or else changes nothing and returns why it cannot come next. */
  take(op: number): string | undefined {
    const { model, states } = this;
    const operation = this.operations[op];
    if (this.placed[op] === 1) return `operation ${operation.call} happens twice`;
    if (operation.outcome !== 'info') {
      if (!required(model, operation)) return `operation ${operation.call} failed, yet happens`;
      if (operation.return! < this.latestCall) return `operation ${operation.call} happens after a later one`;
    }
    const first = model.step(states[0], operation);
    if (states.length === 1 && first !== illegal && !isOneOf(first)) states[0] = first;
    else if (!this.takeFromEach(first, operation)) return `the model refuses operation ${operation.call}`;
    this.placed[op] = 1;
    if (operation.call > this.latestCall) this.latestCall = operation.call;
    return undefined;
  }

  flawAtEnd(): string | undefined {
    const { placed, operations } = this;
    for (let op = placed.indexOf(0); op >= 0; op = placed.indexOf(0, op + 1)) {
      if (required(this.model, operations[op])) return `operation ${operations[op].call} never happens`;
    }
    return undefined;
  }

  private takeFromEach(first: unknown, operation: Operation): boolean {
    const { model } = this;
    const next = this.states.flatMap((state, nth) => statesOf(nth === 0 ? first : model.step(state, operation)));
    if (next.length === 0) return false;
    this.states = [...new Map(next.map((state) => [model.fingerprint?.(state) ?? canonical(state), state])).values()];
    return true;
  }
}

/** What is wrong with an order, if anything. */
export function flawIn(
  order: readonly number[],
  operations: readonly Operation[],
  model: AnyModel,
): string | undefined {
  const replay = new Replay(operations, model);
  for (let at = 0; at < order.length; at++) {
    const flaw = replay.take(order[at]);
    if (flaw !== undefined) return flaw;
  }
  return replay.flawAtEnd();
}
