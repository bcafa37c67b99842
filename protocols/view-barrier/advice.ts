import { advice as ownershipAdvice } from '../../checker/guarantees/ownership/advice.ts';
import type { GuaranteeAdvice } from '../../checker/judgement.ts';

export const advice = {
  'one-view-at-a-time': {
    promise: 'Nobody works in an older view once anyone has called back for a newer one.',
    meaning: 'Two members do the same job, each by its own idea of who is there.',
    cause: "The callback does not wait for every member's token for this very view.",
    remedy: 'Write the view into the sync token, stop work before writing it, and wait for all of them.',
  },
  'sees-prior-writes': {
    promise: 'At its callback, a member sees all that its peers and the departed wrote before.',
    meaning: 'A member takes over a job from old data, and repeats or overwrites its last steps.',
    cause: 'The repository shows changes late, and the sync did not wait for them.',
    remedy: "Send tokens through the repository itself, and first wait for the departed members' backlog.",
  },
  'no-stale-callback': {
    promise: 'A sync that was replaced or cancelled never calls back.',
    meaning: 'A member resumes work in a view that is already over.',
    cause: 'The background check of the old sync was left running.',
    remedy: 'Have each sync look whether it is still the current one, just before it calls back.',
  },
  recovers: {
    ...ownershipAdvice.recovers,
    anomalies: {
      'no-common-view': {
        meaning: 'Work that depends on the view stays stopped.',
        cause: 'A sync waits for a token or a backlog that will never show, or nobody started it again after a cancel.',
        remedy: 'Start a sync for every new view, and again after each cancel.',
      },
    },
  },
} satisfies Record<string, GuaranteeAdvice>;
