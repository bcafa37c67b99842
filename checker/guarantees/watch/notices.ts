import type { Operation } from '../../history/history.ts';
import { canonical, equal, shown } from '../../history/values.ts';
import type { WatchLedger } from './guarantees.ts';
import { change, covers, deleteAfter, heard, inOrder, settled, sourceOf, valueOf, wrote } from './log.ts';
import type { Subscription, Writes } from './log.ts';

interface DeliveredChange {
  notice: Operation;
  /** Absent for the key's absence before its first write. */
  write?: Operation;
}

/** Judges what one subscription was told of one key. It may skip changes, and repeat the value that it told last. */
export function judgeNotices(
  subscription: Subscription,
  notices: readonly Operation[],
  writes: Writes | undefined,
  ledger: WatchLedger,
): void {
  const delivered = new Set<Operation>();
  let previous: DeliveredChange | undefined;
  /** The delivered write that was called last. Whatever had settled before its call is in the watcher's past. */
  let newest: Required<DeliveredChange> | undefined;

  for (const notice of notices) {
    const write = sourceOf(notice, writes);
    const isNull = valueOf(notice) === null;
    ledger.exercised('no-invented-changes');
    const stillAbsent = isNull && writes && !newest;
    if (!covers(subscription, notice.key) || !(write || stillAbsent)) {
      invented(subscription, notice, newest, writes, ledger);
      continue;
    }
    if (previous && equal(valueOf(previous.notice), valueOf(notice))) continue;
    if (previous) ledger.exercised('ordered-changes');

    if (write && newest && settled(write) < newest.write.call) {
      reordered(subscription, newest, { notice, write }, 'It had been acknowledged before the other was sent.', ledger);
    } else if (write && previous && delivered.has(write)) {
      const reason = 'It had been delivered before the other too, and it was written only once.';
      reordered(subscription, previous, { notice, write }, reason, ledger);
    }
    previous = { notice, write };
    if (!write) continue;
    if (!isNull) delivered.add(write);
    // Which of several deletes a null stands for is unknown, so only the earliest that fits bounds what may follow.
    const bound = isNull ? newest && deleteAfter(newest.write, writes!) : write;
    if (bound && bound.call < notice.call && (!newest || bound.call > newest.write.call))
      newest = { notice, write: bound };
  }
}

const storyOf = (subscription: Subscription, changes: readonly DeliveredChange[]) =>
  inOrder(changes.flatMap(({ notice, write }) => [heard(subscription, notice), ...(write ? [wrote(write)] : [])]));

function reordered(
  subscription: Subscription,
  first: DeliveredChange,
  then: DeliveredChange,
  reason: string,
  ledger: WatchLedger,
) {
  const { key } = then.notice;
  ledger.broken('ordered-changes', 'reordered-change', key, then.notice.returnedAt, () => ({
    headline: `a watch of ${shown(key)} went back from ${change(first.notice)} to ${change(then.notice)}`,
    explanation:
      `${subscription.name} was told of ${change(then.notice)} after ${change(first.notice)}. ${reason} ` +
      'Either the watch reorders changes, or the store itself went back to an older value.',
    story: storyOf(subscription, [first, then]),
  }));
}

function invented(
  subscription: Subscription,
  notice: Operation,
  newest: DeliveredChange | undefined,
  writes: Writes | undefined,
  ledger: WatchLedger,
) {
  const write = writes?.byValue.get(canonical(valueOf(notice)));
  const [anomaly, explanation] = !covers(subscription, notice.key)
    ? ['key-outside-prefix', `That key does not start with ${shown(subscription.prefix)}, the prefix of the watch.`]
    : write?.outcome === 'fail'
      ? ['failed-write-delivered', 'That write had failed, which promises that it never takes effect.']
      : ['invented-change', 'No client had asked for that change.'];
  // A store that loses every write to a key leaves it absent, and a correct watch reports that as a delete.
  const vanished = anomaly === 'invented-change' && valueOf(notice) === null ? newest : undefined;
  ledger.broken('no-invented-changes', anomaly, notice.key, notice.returnedAt, () => ({
    headline: `a watch was told of ${change(notice)} in ${shown(notice.key)}`,
    explanation: vanished
      ? `${explanation} Either the watch made it up, or the store lost the writes that had created the key.`
      : explanation,
    story: storyOf(subscription, [...(vanished ? [vanished] : []), { notice, write }]),
  }));
}
