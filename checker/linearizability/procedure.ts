import type { Violation } from '../judgement.ts';
import { explain, type Explainer, type FailedSearch } from './explain/explain.ts';
import type { Search } from './search/attempt.ts';

/** How to decide the operations of one key, and how to explain it if they have no order. */
export interface Procedure {
  search: Search;
  /** At least one violation. */
  explain(failure: FailedSearch): Violation[];
  /**
   * Violations of other kinds than those `found`. A team that accepts one kind must still hear of the others. It may
   * throw `LimitReached` at any point.
   */
  findHidden?(failure: FailedSearch, found: readonly Violation[]): Iterable<Violation>;
}

/** A procedure that explains a violation by the first operation whose answer shows it. */
export function explainedSearch(search: Search, explainer: () => Explainer): Procedure {
  return { search, explain: (failure) => [explain(failure, search, explainer())] };
}
