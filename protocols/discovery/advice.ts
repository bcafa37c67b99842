import { advice as ownershipAdvice } from '../../checker/guarantees/ownership/advice.ts';
import type { GuaranteeAdvice } from '../../checker/judgement.ts';

export const advice = {
  'no-revocation-on-failure': {
    promise: 'A queue is revoked only when a lookup shows that it has gone.',
    meaning: 'A hiccup of the name server stops healthy readers.',
    cause: 'A failed or empty lookup is taken for a topic without queues.',
    remedy: "Keep a topic's last known queues until a lookup of that topic lists others.",
  },
  'resumes-from-checkpoint': {
    promise: 'A queue goes on from its checkpoint, and only a new one starts from the selector.',
    meaning: 'Messages are processed twice, or never.',
    cause: 'The offset was dropped with the queue, so on its return it looked new.',
    remedy: 'Keep the offsets of revoked queues in the checkpoint.',
  },
  'one-reader': {
    promise: 'A queue has one reader at a time.',
    meaning: 'Messages are processed twice, and checkpoints overwrite each other.',
    cause: 'The queue was assigned anew before its reader had closed it.',
    remedy: 'Give a queue to the same reader every time, or wait for the former one to confirm.',
  },
  recovers: {
    ...ownershipAdvice.recovers,
    anomalies: {
      'unread-queue': {
        meaning: 'Messages pile up in a queue that nobody reads.',
        cause: 'A queue that came back was taken for one that is already assigned.',
        remedy: 'Compare each good lookup with what is assigned now, not with all that was ever seen.',
      },
      'departed-queue-open': {
        meaning: 'A reader keeps polling a queue that is gone.',
        cause: 'A good lookup that lacks the queue is ignored.',
        remedy: 'Revoke a queue when a lookup that succeeded lists its topic without it.',
      },
    },
  },
} satisfies Record<string, GuaranteeAdvice>;
