import type { GuaranteeAdvice } from '../../judgement.ts';
import type { untested } from './guarantees.ts';

export const advice: Record<keyof typeof untested, GuaranteeAdvice> = {
  'ordered-changes': {
    promise: 'A watch is told of the changes to a key in their order.',
    meaning: 'A node that follows a watch can go back to a former owner.',
    cause: 'The watch replayed old changes after reconnecting, or fetches each value apart from its notice.',
    remedy: 'Carry a revision with each change, and drop any that is not above the last.',
  },
  'no-invented-changes': {
    promise: 'A watch is told only of changes that happened.',
    meaning: 'A node reacts to a handover that never took place.',
    cause:
      'The client reports a failed read as a delete, matches the prefix loosely, or saw an uncommitted write. Or a failover lost the key.',
    remedy: 'Take a notice as a hint, and confirm it with a consistent read.',
  },
  'last-change-arrives': {
    promise: 'Once the faults have healed, a watch catches up with the last change.',
    meaning: 'A node keeps an old owner in mind until the key happens to change again.',
    cause: 'The watch died with its connection, or resumed without the changes that it had missed.',
    remedy: 'Resume from the last revision, or read the whole prefix again after each reconnection.',
  },
};
