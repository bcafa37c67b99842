import type { Operation } from '../../history/history.ts';
import type { Budget } from './budget.ts';

/** What one bounded try at the operations of one key came to. */
export type Attempt =
  /** `order` builds a list of indexes into the operations. */
  | { verdict: 'pass'; order: () => number[] }
  /** The history has an order if it is cut anywhere before the position `fitsUntil`. */
  | { verdict: 'violation' | 'inconclusive'; fitsUntil: number };

/** Each step of `effort`, from 0, allows several times the work, and a large enough one decides any history. */
export type Search = (
  operations: readonly Operation[],
  effort: number,
  budget: Budget,
  /** A quick pass has tried a greedy search of these operations already. */
  greedyFailed?: boolean,
) => Attempt;

/** Raises the effort until the search decides, or the budget throws. */
export function decide(search: Search, operations: readonly Operation[], budget: Budget): Attempt {
  for (let effort = 0; ; effort++) {
    const attempt = search(operations, effort, budget);
    if (attempt.verdict !== 'inconclusive') return attempt;
  }
}

/** The operation as if its answer had never come. That can only add orders. */
export function weakened(operation: Operation): Operation {
  return { ...operation, outcome: 'info', output: null, error: undefined };
}

/**
 * The history up to and including the event at `end`, where calls that are still open have unknown outcomes. With
 * `hindsight`, those that will fail are left out instead.
 */
export function cutAfter(operations: readonly Operation[], end: number, hindsight: boolean): Operation[] {
  const kept: Operation[] = [];
  for (const operation of operations) {
    if (operation.call > end) break;
    if (operation.outcome === 'info' || operation.return! <= end) kept.push(operation);
    else if (operation.outcome === 'ok' || !hindsight) kept.push(weakened(operation));
  }
  return kept;
}

/** A search that leaves out some operations. `chooser` must keep every one that an order could need. */
export function onlyThose(
  search: Search,
  chooser: (operations: readonly Operation[]) => (operation: Operation) => boolean,
): Search {
  return (operations, effort, budget) => {
    const keeps = chooser(operations);
    const kept = [...operations.keys()].filter((op) => keeps(operations[op]));
    const attempt = search(
      kept.map((op) => operations[op]),
      effort,
      budget,
    );
    return attempt.verdict === 'pass'
      ? { verdict: 'pass', order: () => attempt.order().map((at) => kept[at]) }
      : attempt;
  };
}

/** An operation, by its index, and the position in the history at which it takes effect. */
export interface Placement {
  op: number;
  at: number;
}

/** The order of these placements. Those at one position stay as they are listed, and those at infinity never happen. */
export function orderOfPlacements(placements: readonly Placement[]): number[] {
  return placements
    .filter(({ at }) => at < Infinity)
    .sort((a, b) => a.at - b.at)
    .map(({ op }) => op);
}
