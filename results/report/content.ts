// What the writer hands to the page. A place `at` is in nanoseconds, or in events where the history has no times.
import type { Outcome } from '../../checker/history/history.ts';
import type { GuaranteeResult, Verdict } from '../../checker/judgement.ts';
import type { Advice } from './advice.ts';
import type { Matrix } from '../gate/matrix.ts';
import type { NarratedLine } from '../render/story.ts';

/** What a page of several runs lacks. */
export interface Shortfall {
  /** What never ran, such as a shard. Any gap keeps the whole from passing. */
  gaps: readonly string[];
  /** How many runs are not shown, because they decide no cell of the table. */
  runsLeftOut: number;
}

export interface Report extends Shortfall {
  /** One for each run or file. */
  sections: Section[];
  matrices: Matrix[];
  /** What each guarantee says, by its name. */
  promises: Record<string, string | undefined>;
}

export interface Stretch {
  from: number;
  to: number;
}

/** All that the page shows of a run or a file at once. Its operations are packed apart, and unpacked on demand. */
export interface Section {
  title: string;
  subtitle: string;
  verdict: Verdict;
  guarantees: GuaranteeResult[];
  /** Why the verdict is inconclusive, and what else to know before trusting it. */
  caveats: string[];
  again?: string;
  violations: Evidence[];
  /** Each with the call index of its last operation. */
  findings: { explanation: string; last?: number }[];
  /** What the verdict rests on. */
  figures: Figure[];
  /** Whose code ran, and how the run came about. */
  grounds: string[];
  timed: boolean;
  whole: Stretch;
  /** The unit of the packed times. */
  grain: number;
  faults: Fault[];
  load?: Load;
  /** What the page leaves out to stay small. */
  omissions: string[];
}

export interface Figure {
  figure: string;
  label: string;
  detail: string;
}

export interface Fault extends Stretch {
  name: string;
  description: string;
  landed?: boolean;
  healed: boolean;
}

export interface Evidence {
  guarantee: string;
  headline: string;
  explanation: string;
  advice?: Advice;
  /** Whether `--expect` accepts it. A file's violations are neither new nor accepted. */
  standing?: 'new' | 'accepted';
  /** Why it is accepted, and whose fault it seems to be. */
  remarks: string[];
  /** `step` numbers the lines that the picture shows too. */
  story: (NarratedLine & { step?: number })[];
  picture: Picture;
  operations: number[];
}

/** A violation, drawn. Its places run from 0 at the left edge to 1 at the right. */
export interface Picture {
  rows: {
    label: string;
    text: string;
    operation: number;
    /** The checker found no place for it in any order. */
    impossible?: boolean;
    bars: (Stretch & { kind: Outcome | 'certain' | 'believed' })[];
    pins: { at: number; step: number }[];
  }[];
  bands: (Stretch & { kind: 'fault' | 'overlap'; text: string })[];
  ticks: { at: number; text: string }[];
}

/** What the columns of operations refer to, and the grants of an ownership history. */
export interface Legend {
  clients: string[];
  processes: string[];
  keys: string[];
  holds: Hold[];
  overlaps: (Stretch & { key: number })[];
}

export interface Hold {
  key: number;
  /** Holds of one key that overlap lie in different rows. */
  row: number;
  owner: string;
  token?: string;
  acquire: number;
  believed: Stretch;
  certain?: Stretch;
}

export interface Load {
  /** The middle of each slice of time, in seconds. The other series follow it. */
  seconds: number[];
  perSecond: Record<Outcome, number[]>;
  medianMs: (number | null)[];
  p99Ms: (number | null)[];
  /** One for each of the section's faults. */
  recoveries: Recovery[];
}

/** How the clients fared from the start of a fault to the start of the next. Lengths are in nanoseconds. */
export interface Recovery {
  errors: number;
  /** The longest time in which no call succeeded. */
  outage: number;
  /** From the healing to the first success of a call made after it, if there was one. */
  firstSuccess?: number;
  /** From the healing to the last error, if any came after it. */
  lastError?: number;
}
