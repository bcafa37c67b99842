import { advice as ownershipAdvice } from '../../checker/guarantees/ownership/advice.ts';
import type { GuaranteeAdvice } from '../../checker/judgement.ts';

export const advice = {
  'rising-tokens': ownershipAdvice['rising-tokens'],
  'fenced-effects': ownershipAdvice['fenced-effects'],
  'no-needless-eviction': {
    promise: 'A healthy owner keeps its share of the partitions.',
    meaning: 'Partitions move back and forth for no reason, and each move delays or repeats deliveries.',
    cause: 'Heartbeats are not written, or not often enough, so live instances look dead.',
    remedy: 'Schedule the heartbeat at start-up, at a third of the TTL or faster.',
  },
  'quiet-when-cut-off': {
    promise: 'An instance stops working within one TTL of its last acknowledged heartbeat.',
    meaning: 'An instance that is cut off or wakes from a pause works on partitions that others have taken over.',
    cause: 'The lease is a flag that never runs out, or a failed heartbeat counts as a good one.',
    remedy:
      'Keep a deadline, counted from the sending of the last acknowledged heartbeat, and look at it before each unit of work.',
  },
  recovers: {
    ...ownershipAdvice.recovers,
    anomalies: {
      'stranded-partition': {
        meaning: 'A partition stays with the wrong instance or with none, until someone steps in.',
        cause: 'The former owner never released it, its release was refused, or no token can outbid the one on record.',
        remedy:
          'Release what leaves the share, with a tombstone that the store accepts, and take over from a dead owner whatever its token.',
      },
      'owner-fenced': {
        meaning: 'The rightful owner holds the record, and all its work is refused.',
        cause: 'It took the partition over with a lower token than the one before.',
        remedy: 'Make each token higher than the record that it replaces, and keep the token in the tombstone.',
      },
    },
  },
  'sticky-delivery': {
    promise: "Only a partition's owner delivers its messages, and one key always reaches the same subscriber.",
    meaning: 'Messages with one key arrive out of order, or twice.',
    cause: 'An instance goes on delivering after it lost the partition, or forwards, or hashes keys in its own way.',
    remedy: 'Refuse messages for a partition as soon as it is released or lost, and let the sender find the owner.',
  },
} satisfies Record<string, GuaranteeAdvice>;
