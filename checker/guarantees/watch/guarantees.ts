import type { Ledger } from '../ledger.ts';

/** The guarantees, each with what a history lacks if it leaves that one untested. */
export const untested = {
  'ordered-changes': 'no watch was told of two changes to one key',
  'no-invented-changes': 'no watch was told of any change',
  'last-change-arrives': 'no write was acknowledged while a watch was open',
};

export type WatchLedger = Ledger<keyof typeof untested>;
