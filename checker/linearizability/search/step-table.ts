import type { Operation } from '../../history/history.ts';
import { illegal, isOneOf, statesOf, type AnyModel } from '../model.ts';
import { StateComparison, StateNumbering } from './states.ts';

/** An operation as the model is shown it, and the column that it shares with those that are alike, or -1. */
export interface Step {
  shown: Operation;
  column: number;
}

/** Numbers a model's states, and remembers where steps lead from them. */
export class StepTable {
  /** A row of `width` cells for each state. A cell holds the one state that its step leads to, or else 0. */
  cells = new Int32Array(0);
  private readonly numbering: StateNumbering;

  constructor(
    private readonly model: AnyModel,
    readonly width: number,
    private readonly onStep: () => void,
  ) {
    // A model may depend on the order of a Map or a Set.
    this.numbering = new StateNumbering(new StateComparison(model, true));
  }

  get size(): number {
    return this.numbering.states.length;
  }

  numberOf(state: unknown): number {
    const number = this.numbering.of(state);
    if (number * this.width >= this.cells.length) {
      const grown = new Int32Array(4 * number * this.width);
      grown.set(this.cells);
      this.cells = grown;
    }
    return number;
  }

  fits(state: number, operation: Operation): boolean {
    const result = this.step(state, operation);
    return result !== illegal && statesOf(result).length > 0;
  }

  /** The state after the step, or a list if there is not just one. */
  after(state: number, step: Step): number | number[] {
    const remembered = step.column < 0 ? 0 : this.cells[state * this.width + step.column];
    if (remembered > 0) return remembered;
    const result = this.step(state, step.shown);
    if (result === illegal || isOneOf(result)) return statesOf(result).map((next) => this.numberOf(next));
    const next = this.numberOf(result);
    // The step may have lost its column just now, if the model looked at what tells it from the others.
    if (step.column >= 0) this.cells[state * this.width + step.column] = next;
    return next;
  }

  private step(state: number, operation: Operation): unknown {
    this.onStep();
    return this.model.step(this.numbering.states[state], operation);
  }
}
