import type { JudgedRun, Trial } from '../run/run-plan.ts';

/** Decides what to run, from what it has seen so far. */
export interface Search {
  /** The plans to run next, side by side on one cluster. It returns none once the search is over. */
  next(): Trial[] | Promise<Trial[]>;
  /** Takes the result of each of those before `next` is called again. */
  saw(judged: JudgedRun): void;
}
