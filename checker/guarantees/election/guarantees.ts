import type { Ledger, ViolationText } from '../ledger.ts';
import type { Misbehaviour } from './terms/stalls.ts';
import type { TermOverlap } from './terms/term-overlaps.ts';
import type { Election, KeyElection } from './terms/terms.ts';

/** The guarantees, each with what a history lacks if it leaves that one untested. */
export const untested = {
  'one-leader': 'no term was certain for over a TTL while a rival waited',
  'holder-limit': 'no term was certain for over a TTL while a rival had to wait',
  shares: 'no key had all its permits taken, or two readers at once',
  'loss-noticed': 'no replaced leader was asked until it said no, or until its time to notice was up',
  'keeps-lead': 'no term outlasted two TTLs',
  recovers: 'no key passed to a waiter',
  'rising-tokens': 'no key had two terms with tokens',
  'fenced-effects': 'no work of a former leader was refused',
};

/** Those of one kind of lock. A shared one has `holder-limit` and `shares` in the place of `one-leader`. */
export function untestedOf({ limit }: Election): typeof untested {
  const others = limit === 'one-leader' ? ['holder-limit', 'shares'] : ['one-leader'];
  return Object.fromEntries(Object.entries(untested).filter(([name]) => !others.includes(name))) as typeof untested;
}

export type ElectionLedger = Ledger<keyof typeof untested>;

/** What the rule of a guarantee finds. It is a violation unless stalls could explain it. */
export interface Breach extends Misbehaviour {
  guarantee: keyof typeof untested;
  anomaly: string;
  ofKey: KeyElection;
  /** When the guarantee broke. */
  time: number;
  /** The index of the event that ends it, where a fault that this event set off may have the same time. */
  lastEvent?: number;
  overlap?: TermOverlap;
  /** Of an overlap that work lines show: whether it ended by itself. */
  bounded?: boolean;
  /** Why it is in doubt, if it is for another cause than stalls. */
  doubt?: string;
  /** It is called only for the few that are told, so it may be slow. */
  describe(): ViolationText;
}

export const kindOf = ({ guarantee, anomaly }: Breach): string => `${guarantee}/${anomaly}`;

export const noRecoveryTime = 'the history records no recoveryMs to judge by';
