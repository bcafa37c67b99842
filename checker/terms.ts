// Who held what and when, as a judge sees it and a report draws it. Times are nanoseconds on the history's clock.
import type { Value } from './history/history.ts';

/** The time for which somebody held a key: a lease, or the lead of an election. */
export interface HeldTerm {
  holder: string;
  token?: string;
  /** Under a read-write lock. Readers may overlap each other. */
  mode?: 'read' | 'write';
  /** The TTL that the store granted it. */
  ttl?: number;
  /** The call indexes of its operations. The first asked for it. */
  operations: number[];
  /** When its holder began to wait for it, if holders wait. */
  askedAt?: number;
  wonAt: number;
  /** Absent if it was never certainly held. */
  certainUntil?: number;
  /** The parts of its certain time that are excused, because its holder was frozen. */
  excused?: { from: number; to: number }[];
  /** When its holder stopped behaving as one. A lease may be certain for longer. */
  endedAt: number;
  /** What its holder did then, as a clause: `resigned`. */
  ending: string;
}

/** The terms on one key, in the order in which they began. */
export interface KeyTerms {
  key: Value;
  terms: HeldTerm[];
  /** The times at which holders that may not coexist broke a guarantee. They stand in the order of their wins. */
  overlaps: { from: number; to: number; holders: string[]; anomaly?: string }[];
  /** The times in which somebody waited and nobody held it. */
  gaps: { from: number; to: number }[];
}

/** Who held each key of a history, and when. */
export interface Terms {
  keys: KeyTerms[];
  /** How many may hold a key at once, if that is more than one. */
  permits?: number;
  /** Whether the same few holders come again, as clients do. An owner's name may be new with each lease. */
  holdersRecur: boolean;
  /** How much of a test the terms were, such as `3 keys contended`. */
  counts: { count: number; noun: string; adjective?: string; detail: string }[];
  words: {
    title: string;
    /** `owner` */
    holder: string;
    /** `certainly held it` */
    held: string;
    /** `never certainly held it` */
    neverHeld: string;
    /** The rest of a term: `only believed so`. */
    uncertain: string;
  };
}
