import type { GuaranteeAdvice } from '../../../judgement.ts';

export const advice = {
  'holder-limit': {
    promise: 'A key has no more holders than permits, and a writer holds it alone, unless one of them was frozen.',
    meaning: 'Whatever the lock protects is used by more clients at once than it can bear.',
    cause: 'The store let another client in while the holders still believed that they held the key.',
    remedy: 'Check the holders and join them in one atomic step, and make a holder step down before its lease can end.',
    anomalies: {
      'too-many-holders': {
        cause:
          'Counting the holders and joining them is not one atomic step, a permit was given back twice, or a holder ' +
          'went on after its permit had run out.',
      },
      'writer-not-alone': {
        meaning: 'A reader sees a change that is half made, or two writers undo the work of each other.',
        cause:
          "A writer overlooked a holder, one reader's release or shorter lease ended the hold of another, a hold was " +
          'no longer renewed after a downgrade, or a holder went on after its lease had run out.',
        remedy:
          'Give each holder an entry and a lease of its own, let a writer in only when there is no other entry, and ' +
          'make a holder step down before its lease can end.',
      },
    },
  },
  shares: {
    promise: 'When there is room beside the holders and nothing is wrong, a waiting client soon gets in.',
    meaning: 'Fewer clients work at once than you planned for. If permits go on leaking, in the end none does.',
    cause:
      'A permit leaked after a cancel, an error or a crash, the holders renew the entry of a client that has gone, or ' +
      'the lock has fewer permits than the run was told.',
    remedy:
      "Give each holder's entry a lease that only that holder renews, and remove the entry when a campaign fails or " +
      'is cancelled. Check that the adapter passes on the permits and the mode.',
    anomalies: { 'kept-waiting': {} },
  },
} satisfies Record<string, GuaranteeAdvice>;
