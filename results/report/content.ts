// What the writer hands to the page. A place `at` is in nanoseconds, or in events where the history has no times.
import type { Outcome } from '../../checker/history/history.ts';
import type { Advice, Verdict } from '../../checker/judgement.ts';
import type { HeldTerm, KeyTerms, Terms } from '../../checker/terms.ts';
import type { Matrix, ShownGuarantee } from '../gate/matrix.ts';
import type { NarratedLine } from '../render/story.ts';

export interface Report {
  /** One for each run or file that is shown. */
  sections: Section[];
  /** The front page. A report of one run or file has none. */
  overview?: Overview;
}

export interface Overview {
  /** The gate's verdict over all the runs or files, also those that are not shown. */
  gate: Verdict;
  title: string;
  subtitle: string;
  /** Why the whole proved less than it should, and which files could not be read. */
  caveats: string[];
  remarks: string[];
  noun: 'run' | 'file';
  matrices: Matrix[];
  /** Says how many runs have no section. */
  omission?: string;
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
  /** The verdict, once the accepted violations are set aside. */
  gate: Verdict;
  /** Each with what it promises. */
  guarantees: (ShownGuarantee & { promise?: string })[];
  /** What the judge and the workload want known beside the verdict. */
  remarks: string[];
  /** What the judge measured, as the rows of a table. */
  timings: string[][];
  /** Why the verdict is inconclusive, and what else to know before trusting it. */
  caveats: string[];
  again?: string;
  violations: Evidence[];
  /** Each with the call index of its last operation. */
  findings: { explanation: string; last?: number }[];
  /** What the verdict rests on. */
  figures: Figure[];
  /** Whose code ran, and how the run came about. */
  provenance: string[];
  timed: boolean;
  whole: Stretch;
  /** The unit of the packed times. */
  grain: number;
  /** Only a sample of the operations is packed. */
  sampled: boolean;
  faults: ShownFault[];
  load?: Load;
  /** What the page leaves out to stay small. */
  omissions: string[];
}

export interface Figure {
  figure: string;
  label: string;
  detail: string;
}

export interface ShownFault extends Stretch {
  name: string;
  description: string;
  /** The clients that it acted on. It has none if it acted on servers. */
  clients: string[];
  /** Faults that overlap lie in different rows. */
  row: number;
  landed?: boolean;
  healed: boolean;
}

export interface Evidence {
  guarantee: string;
  headline: string;
  explanation: string;
  advice?: Advice;
  /** Whether `--expect` accepts it. A file's violations are neither new nor accepted. */
  status?: 'new' | 'accepted';
  /** The reason for which it is accepted. */
  accepted?: string;
  /** `step` numbers the lines that the picture shows too. */
  story: (NarratedLine & { step?: number })[];
  picture: Picture;
  /** Operations that would each have to come before the next, and the last before the first. */
  cycle?: { operation: number; who: string; text: string; step?: number; reason: string }[];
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

/** What the columns of operations refer to, and the chart of terms. */
export interface Legend {
  clients: string[];
  /** The client of each lane, as a fault names its targets. */
  owners: string[];
  /** What each process is called. Several may share a lane. */
  processes: string[];
  keys: string[];
  chart?: TermsChart;
}

/** Who held each key, and when. */
export interface TermsChart extends Pick<Terms, 'words'> {
  keys: ChartedKey[];
  omissions: string[];
}

export interface ChartedKey extends Pick<KeyTerms, 'overlaps' | 'gaps'> {
  key: number;
  /** A holder's name for each row, or an empty text where holders share the rows. */
  rows: string[];
  terms: ChartedTerm[];
}

export interface ChartedTerm extends Omit<HeldTerm, 'operations'> {
  row: number;
  /** The call that asked for it. */
  operation: number;
}

export interface Load {
  /** The middle of each slice of time, in seconds. The other series follow it. */
  seconds: number[];
  perSecond: Record<Outcome, number[]>;
  medianMs: (number | null)[];
  p99Ms: (number | null)[];
  /** One for each of the section's faults. */
  recoveries: RecoveryFigures[];
}

/** How the clients fared from the start of a fault to the start of the next. Lengths are in nanoseconds. */
export interface RecoveryFigures {
  errors: number;
  /** The longest time in which no call succeeded. */
  outage: number;
  /** From the healing to the first success of a call made after it, if there was one. */
  firstSuccess?: number;
  /** From the healing to the last error, if any came after it. */
  lastError?: number;
}
