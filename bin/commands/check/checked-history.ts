import type { History } from '../../../checker/history/history.ts';
import type { Judge, Judgement } from '../../../checker/judgement.ts';
import type { Terms } from '../../../checker/terms.ts';

export interface CheckedHistory {
  history: History;
  judgement: Judgement;
  /** The judge whose advice applies, where it is not the one that was asked for. */
  judge?: Judge;
  /** What the report draws of a log of who led when. */
  terms?: Terms;
}
