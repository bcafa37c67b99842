import type { Ledger } from '../ledger.ts';

/** The guarantees, each with what a history lacks if it leaves that one untested. */
export const untested = {
  'exclusive-grants': 'nobody asked for a key while another owner certainly held it',
  'rising-tokens': 'no key was granted twice with a token',
  'fenced-effects': 'no work of a former owner was refused',
  recovers: 'no fault landed',
};

export type OwnershipLedger = Ledger<keyof typeof untested>;
