// What the writer hands to the page. A place `at` is in nanoseconds, or in events where the history has no times.
import type { Outcome } from '../../checker/history/history.ts';
import type { Advice, EpisodeResult, Verdict, Violation } from '../../checker/judgement.ts';
import type { HeldTerm, KeyTerms, Terms } from '../../checker/terms.ts';
import type { Comparison } from '../compare/comparison.ts';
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
  /** Why the whole proved less than it should. */
  caveats: string[];
  unread: readonly UnreadFile[];
  remarks: string[];
  noun: 'run' | 'file';
  matrices: Matrix[];
  comparison?: Comparison;
  /** Says how many runs have no section. */
  omission?: string;
}

/** A file that `check` could not judge. */
export interface UnreadFile {
  file: string;
  problem: string;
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
  timings: ShownTiming[];
  /** The TTL at which they were measured. */
  ttl?: string;
  /** Why the verdict is inconclusive, and what else to know before trusting it. */
  caveats: string[];
  again?: string;
  /** The worst first. */
  violations: Evidence[];
  episodes?: EpisodeGrid;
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

export interface ShownTiming {
  name: string;
  meaning?: string;
  median: string;
  worst: string;
  samples: string;
}

/** A run's episodes, by the message at which their first fault began and by that fault. */
export interface EpisodeGrid {
  summary: string;
  all: ShownEpisode[];
  faults: string[];
  /** A cell has the positions of its episodes in `all`. */
  rows: { phase: string; message: string; words?: string; cells: number[][] }[];
}

export interface ShownEpisode extends Pick<EpisodeResult, 'key' | 'victim' | 'outcome' | 'kinds'> {
  /** What was done in it, as a phrase. */
  description: string;
  /** The positions of the episodes that looked into it, or of the one that it looked into. */
  related: number[];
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
  landed?: boolean;
  healed: boolean;
}

export interface Evidence extends Pick<Violation, 'guarantee' | 'anomaly' | 'overlap' | 'shortestFaultMs'> {
  /** `guarantee/anomaly` */
  kind: string;
  headline: string;
  /** When it happened: for an overlap, from its start to its end. */
  when?: Stretch;
  /** The faults that can have caused it. A file does not say. */
  faults?: string[];
  /** How many of its kind the history has, listed or not. */
  total: number;
  /** The position of its episode. */
  episode?: number;
  again?: string;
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
    bars: (Stretch & { kind: Outcome | 'certain' | 'reading' | 'believed' })[];
    pins: { at: number; step: number }[];
  }[];
  bands: (Stretch & { kind: 'fault' | 'overlap'; text: string })[];
  ticks: { at: number; text: string }[];
}

/** What the columns of operations refer to, and the chart of terms. */
export interface Legend {
  clients: string[];
  /** The name by which a fault targets each of them. */
  owners: string[];
  keys: string[];
  chart?: TermsChart;
}

/** Who held each key, and when. */
export interface TermsChart extends Pick<Terms, 'words' | 'permits'> {
  keys: ChartedKey[];
  omissions: string[];
}

export interface ChartedKey extends Pick<KeyTerms, 'overlaps' | 'gaps'> {
  key: number;
  /** A holder's name for each row, or an empty text where holders share the rows. */
  rows: string[];
  terms: ChartedTerm[];
  /** How many there are, of which the chart may have a sample. */
  totals: { overlaps: number; gaps: number };
  /** Where several may hold it: how many certainly did, over time. */
  holding?: (Stretch & { holders: number })[];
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
