import type { Operation } from '../../history/history.ts';
import type { AnyModel } from '../model.ts';
import { nameOf, watched, type UnknownGroup } from './alike.ts';
import { withMember } from './ascending.ts';
import type { Budget } from './budget.ts';
import { Reachable, type Bound } from './reachable.ts';
import { StepTable, type Step } from './step-table.ts';

/** The operations as a search has sorted them. */
interface SortedOperations {
  readonly operations: readonly Operation[];
  readonly model: AnyModel;
  readonly readOnly: Uint8Array;
  /** At least one group. */
  readonly unknown: readonly UnknownGroup[];
}

/** Where the orders arrive in which the same open calls have taken effect. */
interface Place {
  /** Those calls, ascending. */
  taken: readonly number[];
  states: number[];
  bounds: Bound[];
}

/** The table remembers the steps of this many names of known operations. */
const knownColumns = 32;
/** A step of the model takes about as long as it takes to look at this many amounts. */
const workOfStep = 64;
/** For each step that the depth-first search may take, the sweep may look at this many amounts, and hold this many. */
const workForEachStep = 4096;
const cellsForEachStep = 64;

class GaveUp extends Error {}

/**
 * Proves that there is no order, where the unknown operations have too many subsets to try. It goes through the returns
 * once, and merges all orders that have placed the same known operations and reached the same state.
 *
 * After each return, every order of the history so far arrives in some place with its state, and with a bound that is
 * no more than it has spent. So there is no order once there is no place. Merging may invent orders, so a sweep that
 * reaches the end proves nothing.
 */
export class MergedSweep {
  private readonly table: StepTable;
  private readonly reachable: Reachable;
  /** By name. A name gets its column when it comes for the second time. */
  private readonly columns = new Map<string | undefined, number>();
  private nextColumn: number;
  private readonly open = new Map<number, Step>();
  private places = new Map<string, Place>();
  /** The states that wait in all places. */
  private arrivals = 0;
  private work = 0;

  constructor(
    private readonly sorted: SortedOperations,
    private readonly mostSteps: number,
    private readonly budget: Budget,
  ) {
    this.nextColumn = sorted.unknown.length;
    this.table = new StepTable(sorted.model, this.nextColumn + knownColumns, () => this.spend(workOfStep));
    this.reachable = new Reachable(sorted.unknown, this.table);
  }

  /** Whether these operations, ascending, have no order as far as the position `until`. */
  refutes(known: readonly number[], until: number): boolean {
    const { operations, unknown, model } = this.sorted;
    const groupOf = new Map(unknown.flatMap(({ ops }, group) => ops.map((op) => [op, group])));
    const calls = [...known, ...groupOf.keys()].sort((a, b) => b - a);
    this.arrive(this.placeOf([]), this.table.numberOf(model.initial), this.reachable.nothingSpent);
    try {
      for (const due of known.toSorted((a, b) => operations[a].return! - operations[b].return!)) {
        const now = operations[due].return!;
        if (now > until) break;
        while (calls.length > 0 && operations[calls.at(-1)!].call <= now) {
          const op = calls.pop()!;
          if (groupOf.has(op)) this.reachable.call(groupOf.get(op)!);
          else this.open.set(op, this.stepOf(op));
        }
        this.passReturnOf(due);
        if (this.places.size === 0) return true;
      }
    } catch (error) {
      if (!(error instanceof GaveUp)) throw error;
    }
    return false;
  }

  private stepOf(op: number): Step {
    const { columns, sorted } = this;
    const operation = sorted.operations[op];
    const name = sorted.readOnly[op] ? undefined : nameOf(operation);
    const repeats = name !== undefined && columns.has(name);
    if (!repeats) columns.set(name, -1);
    else if (columns.get(name) === -1 && this.nextColumn < this.table.width) columns.set(name, this.nextColumn++);
    const step = { shown: operation, column: columns.get(name)! };
    if (step.column >= 0) step.shown = watched(operation, () => (step.column = -1));
    return step;
  }

  /** A place that has not taken `due` is extended once, after all places that lead to it, and then dropped. */
  private passReturnOf(due: number): void {
    for (let size = 0; size < this.open.size; size++) {
      for (const [name, place] of this.places) {
        if (place.taken.length !== size || place.taken.includes(due)) continue;
        this.places.delete(name);
        this.extend(place);
      }
      this.spend(this.places.size);
    }
    this.open.delete(due);
    const kept = [...this.places.values()];
    for (const place of kept) place.taken = place.taken.filter((op) => op !== due);
    this.places = new Map(kept.map((place) => [place.taken.join(), place]));
  }

  /**
   * Tries any unknown operations, and then one known one. A state that a read fits takes that read and nothing else:
   * the read changes nothing, so whatever could follow without it can follow it.
   */
  private extend(place: Place): void {
    const { table, open } = this;
    const { operations, readOnly } = this.sorted;
    const pending = [...open.keys()].filter((op) => !place.taken.includes(op));
    const reads = pending.filter((op) => readOnly[op]);
    this.arrivals -= place.states.length;
    const readAt = new Map<number, number>();
    const [states, bounds] = this.reachable.from(place.states, place.bounds, (state) => {
      this.spend(16);
      const read = reads.find((op) => table.fits(state, operations[op]));
      if (read !== undefined) readAt.set(state, read);
      return read === undefined;
    });
    for (const op of pending) {
      const step = open.get(op)!;
      const wanted = readOnly[op] ? op : undefined;
      let next: Place | undefined;
      for (let at = 0; at < states.length; at++) {
        if ((readAt.size > 0 ? readAt.get(states[at]) : undefined) !== wanted) continue;
        const result = readOnly[op] ? states[at] : table.after(states[at], step);
        if (typeof result !== 'number' && result.length === 0) continue;
        this.arrive((next ??= this.placeOf(withMember(place.taken, op))), result, bounds[at]);
      }
      this.spend(16 * states.length);
    }
  }

  private placeOf(taken: readonly number[]): Place {
    const name = taken.join();
    this.spend(16 * workOfStep);
    if (!this.places.has(name)) this.places.set(name, { taken, states: [], bounds: [] });
    return this.places.get(name)!;
  }

  private arrive(place: Place, result: number | number[], bound: Bound): void {
    if (typeof result !== 'number') return result.forEach((state) => this.arrive(place, state, bound));
    place.states.push(result);
    place.bounds.push(bound);
    this.arrivals++;
  }

  private spend(own: number): void {
    const { table, reachable, mostSteps } = this;
    const work = own + reachable.work;
    reachable.work = 0;
    this.budget.spend(work >> 3);
    this.work += work;
    const cells = table.size * table.width + 16 * this.arrivals + 1024 * this.places.size;
    if (cells > cellsForEachStep * mostSteps || this.work > workForEachStep * mostSteps) throw new GaveUp();
  }
}
