import { slot } from '../../checker/slot.ts';
import { shown } from '../../checker/history/values.ts';
import { stablePeriods, within } from '../runtime/judging/stability.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { runningBefore } from '../runtime/judging/history.ts';
import { inTimeOrder, storyLine } from '../runtime/judging/story.ts';
import { judgeRecovery } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';
import { type DiscoveryCheck, type DiscoveryEvent, schemas, untested } from './events.ts';

const listsQueues = ({ outcome, queues }: DiscoveryEvent<'lookup'>): boolean => outcome === 'ok' && !!queues?.length;

const opened = (open: DiscoveryEvent<'open'> | undefined) =>
  open && storyLine(open, `opened ${shown(open.key)} at offset ${open.offset}, from the ${open.source}`);

/** Only a lookup that lists the topic's other queues shows that one has gone. */
const noRevocationOnFailure: DiscoveryCheck = ({ events }, ledger) => {
  const lookups = new Map<string, DiscoveryEvent<'lookup'>[]>();
  const assigned = new Map<string, DiscoveryEvent<'assign'>>();
  const topics = new Set<string>();
  for (const event of events) {
    if (event.f === 'assign') assigned.set(event.key, event);
    if (event.f === 'assign') topics.add(event.topic);
    if (event.f === 'lookup') slot(lookups, event.key, () => []).push(event);
    if (event.f === 'lookup' && !listsQueues(event) && topics.has(event.key))
      ledger.exercised('no-revocation-on-failure');
    if (event.f !== 'revoke') continue;
    const returned = (lookup: DiscoveryEvent<'lookup'>) => lookup.return < event.call;
    const last = lookups.get(event.topic)?.findLast(returned);
    const listing = lookups.get(event.topic)?.findLast((lookup) => returned(lookup) && listsQueues(lookup));
    if (listing && !listing.queues!.includes(event.key)) continue;
    const [anomaly, result] =
      last?.outcome !== 'ok'
        ? ['failed-lookup', 'failed']
        : listsQueues(last)
          ? ['listed-queue', 'listed it']
          : ['empty-lookup', 'came back empty'];
    const assign = assigned.get(event.key);
    ledger.broken('no-revocation-on-failure', anomaly, event.key, event.calledAt, () => ({
      headline: `${shown(event.key)} was revoked after a lookup that ${result}`,
      explanation:
        `No lookup had shown that the queue was gone. One that fails or is empty says nothing about ` +
        `${shown(event.topic)}, so its queues must stay with their readers.`,
      story: inTimeOrder(
        assign && storyLine(assign, `assigned ${shown(event.key)} to ${assign.reader}`),
        last && storyLine(last, `looked ${shown(event.topic)} up, and the lookup ${result}`),
        storyLine(event, `revoked ${shown(event.key)}`),
      ),
    }));
  }
};

const resumesFromCheckpoint: DiscoveryCheck = ({ events }, ledger) => {
  const checkpoints = new Map<string, DiscoveryEvent<'checkpoint'>[]>();
  /** The furthest offset that any reader of a queue has reached, and the last read of each queue. */
  const reached = new Map<string, number>();
  const reads = new Map<string, DiscoveryEvent<'consume'>>();
  const logsReads = events.some(({ f }) => f === 'consume');
  /** One wrong start makes every read wrong until the next checkpoint, so it is reported once. */
  const reported = new Set<DiscoveryEvent<'checkpoint'>>();
  for (const event of events) {
    if (event.f === 'checkpoint' && event.outcome === 'ok') slot(checkpoints, event.key, () => []).push(event);
    if (event.f !== 'open' && event.f !== 'consume') continue;
    const [from, to] = event.f === 'open' ? [event.offset, event.offset] : [event.from, event.to];
    const saved = checkpoints.get(event.key)?.findLast((checkpoint) => checkpoint.return < event.call);
    const [read, before] = [reads.get(event.key), reached.get(event.key)];
    // A checkpoint may itself be too far ahead, so it counts as read only where the history shows no reads.
    const furthest = logsReads && before !== undefined ? before : Math.max(before ?? 0, saved?.offset ?? 0);
    reached.set(event.key, Math.max(furthest, to));
    if (event.f === 'consume') reads.set(event.key, event);
    if (saved ? reported.has(saved) : !read) continue;
    if (saved && event.f === 'open') ledger.exercised('resumes-from-checkpoint');

    const selected = saved && event.f === 'open' && event.source === 'selector';
    const [anomaly, harm] =
      saved && from < saved.offset
        ? ['replayed', `replayed ${saved.offset - from} checkpointed messages`]
        : from > furthest
          ? ['skipped', `skipped ${from - furthest} messages`]
          : [selected && 'selector-reused', 'started again from the selector'];
    if (!anomaly) continue;
    if (saved) reported.add(saved);
    ledger.broken('resumes-from-checkpoint', anomaly, event.key, event.calledAt, () => ({
      headline: `${shown(event.key)} ${harm}`,
      explanation:
        `The queue had ${saved ? `a checkpoint at ${saved.offset}` : 'no checkpoint'} and had been read up to ` +
        `${furthest}, but ${event.node} went on from ${from}. Only a queue that was never seen before starts from ` +
        'the selector.',
      story: inTimeOrder(
        saved && storyLine(saved, `checkpointed ${shown(event.key)} at offset ${saved.offset}`, saved.returnedAt),
        anomaly === 'skipped' ? read && storyLine(read, `read it up to offset ${read.to}`) : undefined,
        event.f === 'open' ? opened(event) : storyLine(event, `read it from offset ${from}`),
      ),
    }));
  }
};

/** Keeps the `open` of each queue's reader. A node that comes up has lost what it had, even if no `down` says so. */
function trackReaders(readers: Map<string, DiscoveryEvent<'open'>>, event: DiscoveryEvent): void {
  if (event.f === 'open') readers.set(event.key, event);
  if (event.f === 'close' && readers.get(event.key)?.node === event.node) readers.delete(event.key);
  if (event.f !== 'down' && event.f !== 'up') return;
  for (const [key, { node }] of readers) if (node === event.node) readers.delete(key);
}

const oneReader: DiscoveryCheck = ({ events }, ledger) => {
  const readers = new Map<string, DiscoveryEvent<'open'>>();
  const seen = new Set<string>();
  for (const event of events) {
    const other = event.f === 'open' || event.f === 'consume' ? readers.get(event.key) : undefined;
    trackReaders(readers, event);
    if (event.f !== 'open' && event.f !== 'consume') continue;
    if (other && other.node !== event.node) {
      ledger.broken('one-reader', 'two-readers', event.key, event.calledAt, () => ({
        headline: `${other.node} and ${event.node} both read ${shown(event.key)}`,
        explanation: `${other.node} had neither closed the queue nor gone down, so its messages are processed twice.`,
        story: inTimeOrder(opened(other), event.f === 'open' ? opened(event) : storyLine(event, 'read from it')),
      }));
    }
    if (event.f === 'consume') continue;
    if (seen.has(event.key)) ledger.exercised('one-reader');
    seen.add(event.key);
  }
};

/** Every queue that exists must be read, and none that has left may stay open. */
const recovers: DiscoveryCheck = (log, ledger) => {
  const routes = log.events.filter((event) => event.f === 'route');
  const uselessLookups = log.events.filter((event) => event.f === 'lookup' && !listsQueues(event));
  const readerChanges = log.events.filter(({ f }) => ['open', 'close', 'up', 'down'].includes(f));
  judgeRecovery('recovers', 'consume', log, stablePeriods(log, [...routes, ...uselessLookups]), ledger, (period) => {
    const current = [...new Map(routes.filter((it) => it.calledAt < period.to).map((it) => [it.key, it])).values()];
    const everybody = runningBefore(log, period.to).length === new Set(log.lifecycle.map(({ node }) => node)).size;
    if (current.length === 0 || !everybody) return 'nothing-to-do';
    const read = new Set(within(log.events, period).flatMap((it) => (it.f === 'consume' ? [it.key] : [])));
    const open = new Map<string, DiscoveryEvent<'open'>>();
    for (const event of within(readerChanges, { from: -Infinity, to: period.to })) trackReaders(open, event);
    const existing = current.flatMap(({ queues }) => queues);
    const unread = existing.find((key) => !read.has(key));
    const key = unread ?? [...open.keys()].find((it) => !existing.includes(it));
    if (key === undefined) return 'met';
    const topic = routes.find(({ queues }) => queues.includes(key))?.key;
    const route = current.find((it) => it.key === topic);
    return {
      anomaly: unread ? 'unread-queue' : 'departed-queue-open',
      key,
      headline: `${shown(key)} ${unread ? 'had no reader' : 'had left and was still open'}`,
      explanation: 'The queues that are read must follow the queues that exist.',
      story: [
        route && storyLine(route, `gave ${shown(topic)} the queues ${route.queues.join(', ')}`),
        opened(open.get(key)),
      ],
    };
  });
};

/** An enumerator that finds queues, and readers that checkpoint their offsets. */
export const discovery = protocolJudge({
  name: 'discovery',
  schemas,
  calls: ['lookup', 'checkpoint'],
  untested,
  advice,
  checks: [noRevocationOnFailure, resumesFromCheckpoint, oneReader, recovers],
});
