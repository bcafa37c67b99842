import { duration } from '../../history/duration.ts';
import type { Operation } from '../../history/history.ts';
import { canonical, fieldsOf, shown } from '../../history/values.ts';
import type { WatchLedger } from './guarantees.ts';
import {
  change,
  covers,
  heard,
  inOrder,
  settled,
  sourceOf,
  valueOf,
  wrote,
  type Subscription,
  type Writes,
} from './log.ts';

/** Whether the watcher's view is the last acknowledged write, or a write that may have taken effect after it. */
function caughtUp(notice: Operation | undefined, writes: Writes, last: Operation): boolean {
  // A watch that takes the key for absent is right after any delete, even one that it was not told of.
  const source = notice && valueOf(notice) !== null ? [sourceOf(notice, writes) ?? []].flat() : writes.deletes;
  return source.some((write) => settled(write) > last.call);
}

/** Broken when a watch that stays open for the whole bound, after the write and the last heal, ends on an older value. */
export function judgeLastChange(
  subscription: Subscription,
  writes: Writes,
  healedAt: number,
  ledger: WatchLedger,
): void {
  const { watch, unwatch, name, notices } = subscription;
  const { key, last } = writes;
  if (!last || !covers(subscription, key) || last.call < settled(watch)) return;
  if (unwatch && unwatch.call < last.call) return;

  const notice = notices.get(canonical(key))?.at(-1);
  if (caughtUp(notice, writes, last)) {
    if (notice) ledger.exercised('last-change-arrives');
    return;
  }
  const { recoveryMs } = fieldsOf(watch.input);
  // A missing time makes this NaN, which is never long enough.
  const waited = (unwatch?.calledAt ?? NaN) - Math.max(healedAt, last.returnedAt!);
  if (!unwatch || typeof recoveryMs !== 'number' || !(waited >= recoveryMs * 1e6)) {
    return ledger.unproven(
      'last-change-arrives',
      'untested',
      'the history ends while a change may still be on its way',
    );
  }
  ledger.broken('last-change-arrives', 'missed-change', key, unwatch.calledAt, () => ({
    headline: `a watch never caught up with the last change to ${shown(key)}`,
    explanation:
      `The store acknowledged ${change(last)}. After ${duration(waited)} without a fault, ${name} ` +
      `${notice ? `still had ${change(notice)}` : 'had been told nothing of the key'}. ` +
      'Either the watch lost the change and did not read the key again, or the store lost the write.',
    story: inOrder([
      ...(notice ? [heard(subscription, notice)] : []),
      wrote(last),
      { time: unwatch.calledAt, who: name, text: 'stopped waiting', operation: unwatch.call },
    ]),
  }));
}
