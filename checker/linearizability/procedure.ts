import type { Onset } from '../history/fault-onsets.ts';
import type { Violation } from '../judgement.ts';
import { explain, type Explainer, type FailedSearch } from './explain/explain.ts';
import type { Search } from './search/attempt.ts';
import type { Budget } from './search/budget.ts';

/** How to decide the operations of one key, and how to explain it if they have no order. */
export interface Procedure {
  search: Search;
  /** At least one violation. */
  explain(failure: FailedSearch): Violation[];
  /**
   * Violations of other kinds than those `found`. A team that accepts one kind must still hear of the others, and of
   * the same kind in another period between the `onsets` of faults. It may throw `LimitReached` at any point.
   */
  findHidden?(failure: FailedSearch, found: readonly Violation[], onsets: readonly Onset[]): Iterable<Violation>;
}

/** An order that was found and verified without building the objects of its operations. */
export interface QuickPass {
  calls: Int32Array;
  /** How many of the operations saw the state. */
  observations: number;
}

/**
 * Tries to pass the operations in these rows of a table. It answers nothing if they are not of a kind that it takes.
 */
export type QuickSearch = (rows: Int32Array, budget: Budget) => QuickPass | 'no-order-found' | undefined;

/** A procedure that explains a violation by the first operation whose answer shows it. */
export function explainedSearch(search: Search, explainer: () => Explainer): Procedure {
  return { search, explain: (failure) => [explain(failure, search, explainer())] };
}
