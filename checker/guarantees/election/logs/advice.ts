import type { GuaranteeAdvice } from '../../../judgement.ts';
import { advice as ofRuns } from '../advice.ts';
import { advice as ofHolders } from '../holders/advice.ts';

/** A log shows no faults, so its advice cannot name one cause, as that of a run does. */
export const logAdvice: Record<'one-leader' | 'holder-limit', GuaranteeAdvice> = {
  'one-leader': {
    promise: 'At most one node leads at a time.',
    meaning: ofRuns['one-leader'].meaning,
    cause:
      'A log does not show it. Most often the earlier leader was paused or cut off from the store, and went on leading ' +
      "after its lease had run out. The store may also have lost the lock in a failover, or a host's clock may be far off.",
    remedy: `${ofRuns['one-leader'].remedy} To find the cause, test the same client with --workload election.`,
  },
  'holder-limit': {
    ...ofHolders['holder-limit'],
    promise: 'A key has no more holders than permits, and a writer holds it alone.',
  },
};
