import type { Onset } from '../history/fault-onsets.ts';
import type { Operation, Value } from '../history/history.ts';
import type { Violation } from '../judgement.ts';
import { explain, type Explainer, type FailedSearch } from './explain/explain.ts';
import type { Search } from './search/attempt.ts';
import type { Budget } from './search/budget.ts';

/** How to decide the operations of one key, and how to explain it if they have no order. */
export interface Procedure {
  search: Search;
  /** Tried before `search`. An order is a list of indexes. It returns nothing if it has not tried. */
  quickSearch?(
    operations: readonly Operation[],
    budget: Budget,
  ): Int32Array | Refutation | 'no-order-found' | undefined;
  /** At least one violation. */
  explain(failure: FailedSearch): Violation[];
  /**
   * Violations of other kinds than those `found`. A team that accepts one kind must still hear of the others, and of
   * the same kind in another period between the `onsets` of faults. It may throw `LimitReached` at any point.
   */
  findHidden?(failure: FailedSearch, found: readonly Violation[], onsets: readonly Onset[]): Iterable<Violation>;
}

/** What is known of a key that has no order. */
export interface Refutation {
  /** As in a `Procedure`. */
  explain(key: Value, budget: Budget): Violation[];
  findHidden(key: Value, found: readonly Violation[], onsets: readonly Onset[], budget: Budget): Iterable<Violation>;
  /** Whether its proof still holds once each operation has been changed. If not, another may. */
  survives?(change: (operation: Operation) => Operation, budget: Budget): boolean;
  /** Whether the key has an order if a read of `null` says nothing. It returns nothing if it cannot tell quickly. */
  passesWithoutNilReads?(budget: Budget): boolean | undefined;
}

/** An order that was found and verified without building the objects of its operations. */
export interface QuickPass {
  calls: Int32Array;
  /** How many of the operations saw the state. */
  observations: number;
}

/**
 * Tries to decide the operations in these rows of a table. It returns nothing if they are not of a kind that it takes.
 */
export type QuickSearch = (rows: Int32Array, budget: Budget) => QuickPass | Refutation | 'no-order-found' | undefined;

/** A procedure that explains a violation by the first operation whose answer shows it. */
export function explainedSearch(search: Search, explainer: () => Explainer): Procedure {
  return { search, explain: (failure) => [explain(failure, search, explainer())] };
}
