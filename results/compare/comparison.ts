import type { Verdict } from '../../checker/judgement.ts';
import type { Status } from '../render/wording.ts';

/** `unknown`: one side did not test it. */
export type Change = 'worse' | 'unknown' | 'better' | 'same';

/** How each change is shown. */
export const changes: Record<Change, { status: Status; word: string }> = {
  worse: { status: 'broken', word: 'worse' },
  unknown: { status: 'inconclusive', word: 'unknown' },
  better: { status: 'held', word: 'better' },
  same: { status: 'untested', word: 'same' },
};

/** One kind of violation or one timing of a workload, as each side shows it. */
export interface ComparedRow {
  workload: string;
  subject: string;
  before: string;
  after: string;
  change: Change;
  /** What changed, in a few words. */
  note: string;
}

export interface Comparison {
  /** A violation if something got worse. It is inconclusive if that cannot be ruled out. */
  verdict: Verdict;
  title: string;
  /** What each side ran. */
  before: string;
  after: string;
  /** Why the two sides show less than they should. */
  reasons: string[];
  /** What got worse comes first. */
  rows: ComparedRow[];
}
