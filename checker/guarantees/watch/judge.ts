import { Ledger } from '../ledger.ts';
import { faultFreeSince, faultWindows } from '../../history/fault-windows.ts';
import type { Judge } from '../../judgement.ts';
import { advice } from './advice.ts';
import { untested } from './guarantees.ts';
import { judgeLastChange } from './last-change.ts';
import { logOf } from './log.ts';
import { judgeNotices } from './notices.ts';

/** Watches: `write`, `watch`, `notify` and `unwatch`. Order is judged for each key and subscription on its own. */
export const watch: Judge = {
  name: 'watch',
  guarantees: Object.keys(untested),
  advice,
  judge({ operations, marks }) {
    const ledger = new Ledger(untested, marks);
    const { keys, subscriptions } = logOf(operations);
    const healedAt = faultFreeSince(faultWindows(marks));
    for (const subscription of subscriptions) {
      for (const [key, notices] of subscription.notices) judgeNotices(subscription, notices, keys.get(key), ledger);
      for (const writes of keys.values()) judgeLastChange(subscription, writes, healedAt, ledger);
    }
    // Writes alone succeed on a store whose watch is dead, and that must not be a pass.
    const lacking = ['watch', 'write'].find(
      (f) => !operations.some((other) => other.f === f && other.outcome === 'ok'),
    );
    if (lacking) ledger.unproven('last-change-arrives', 'inconclusive', `no ${lacking} succeeded`);
    return ledger.result();
  },
};
