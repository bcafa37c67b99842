import type { Ledger } from '../ledger.ts';

/** The guarantees, each with what a history lacks if it leaves that one untested. */
export const untested = {
  'one-leader': 'no term was certain for over a TTL while a rival waited',
  'loss-noticed': 'no replaced leader was asked until it said no, or until its time to notice was up',
  'keeps-lead': 'no term outlasted two TTLs',
  recovers: 'no key passed to a waiter',
  'rising-tokens': 'no key had two terms with tokens',
  'fenced-effects': 'no work of a former leader was refused',
};

export type ElectionLedger = Ledger<keyof typeof untested>;

export const noRecoveryTime = 'the history records no recoveryMs to judge by';

export const againstStalls = 'use a longer TTL or a quieter machine';
