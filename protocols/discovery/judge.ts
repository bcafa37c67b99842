import type { Ledger } from '../../checker/guarantees/ledger.ts';
import { slot } from '../../checker/slot.ts';
import { shown } from '../../checker/history/values.ts';
import { calmOf } from '../runtime/judging/calm.ts';
import { amount, answer, type Entry, name, names, oneOf } from '../runtime/judging/format.ts';
import { protocolJudge } from '../runtime/judging/judge.ts';
import { lifecycle, type Log, runningBefore, said, told } from '../runtime/judging/log.ts';
import { judgeRecovery, within } from '../runtime/judging/recovers.ts';
import { advice } from './advice.ts';

const queue = { key: name, node: name };

const kinds = {
  ...lifecycle,
  route: { key: name, node: name, queues: names },
  lookup: { key: name, node: name, queues: answer(names) },
  assign: { ...queue, topic: name, reader: name },
  revoke: { ...queue, topic: name },
  open: { ...queue, offset: amount, source: oneOf('checkpoint', 'selector') },
  consume: { ...queue, from: amount, to: amount },
  checkpoint: { ...queue, offset: amount },
  close: queue,
};

const untested = {
  'no-revocation-on-failure': 'no lookup failed or came back empty while its topic had queues assigned',
  'resumes-from-checkpoint': 'no queue was opened after a checkpoint',
  'one-reader': 'no queue was opened twice',
  recovers: 'the history has no calm of four TTLs with every node running',
};

type Of<F extends keyof typeof kinds> = Entry<typeof kinds, F>;
type Check = (log: Log<typeof kinds>, ledger: Ledger<keyof typeof untested>) => void;

const answers = ({ outcome, queues }: Of<'lookup'>): boolean => outcome === 'ok' && !!queues?.length;

const opened = (open: Of<'open'> | undefined) =>
  open && said(open, `opened ${shown(open.key)} at offset ${open.offset}, from the ${open.source}`);

/** Only a lookup that lists the topic's other queues shows that one has gone. */
const noRevocationOnFailure: Check = ({ entries }, ledger) => {
  const lookups = new Map<string, Of<'lookup'>[]>();
  const assigned = new Map<string, Of<'assign'>>();
  const topics = new Set<string>();
  for (const entry of entries) {
    if (entry.f === 'assign') assigned.set(entry.key, entry);
    if (entry.f === 'assign') topics.add(entry.topic);
    if (entry.f === 'lookup') slot(lookups, entry.key, () => []).push(entry);
    if (entry.f === 'lookup' && !answers(entry) && topics.has(entry.key)) ledger.exercised('no-revocation-on-failure');
    if (entry.f !== 'revoke') continue;
    const returned = (lookup: Of<'lookup'>) => lookup.return < entry.call;
    const last = lookups.get(entry.topic)?.findLast(returned);
    const listing = lookups.get(entry.topic)?.findLast((lookup) => returned(lookup) && answers(lookup));
    if (listing && !listing.queues!.includes(entry.key)) continue;
    const [anomaly, result] =
      last?.outcome !== 'ok'
        ? ['failed-lookup', 'failed']
        : answers(last)
          ? ['listed-queue', 'listed it']
          : ['empty-lookup', 'came back empty'];
    const assign = assigned.get(entry.key);
    ledger.broken('no-revocation-on-failure', anomaly, entry.key, () => ({
      headline: `${shown(entry.key)} was revoked after a lookup that ${result}`,
      explanation:
        `No lookup had shown that the queue was gone. One that fails or is empty says nothing about ` +
        `${shown(entry.topic)}, so its queues must stay with their readers.`,
      story: told(
        assign && said(assign, `assigned ${shown(entry.key)} to ${assign.reader}`),
        last && said(last, `looked ${shown(entry.topic)} up, and the lookup ${result}`),
        said(entry, `revoked ${shown(entry.key)}`),
      ),
    }));
  }
};

const resumesFromCheckpoint: Check = ({ entries }, ledger) => {
  const checkpoints = new Map<string, Of<'checkpoint'>[]>();
  /** The furthest offset that any reader of a queue has reached, and the last read of each queue. */
  const reached = new Map<string, number>();
  const reads = new Map<string, Of<'consume'>>();
  const logsReads = entries.some(({ f }) => f === 'consume');
  /** One wrong start makes every read wrong until the next checkpoint, and is told once. */
  const betrayed = new Set<Of<'checkpoint'>>();
  for (const entry of entries) {
    if (entry.f === 'checkpoint' && entry.outcome === 'ok') slot(checkpoints, entry.key, () => []).push(entry);
    if (entry.f !== 'open' && entry.f !== 'consume') continue;
    const [from, to] = entry.f === 'open' ? [entry.offset, entry.offset] : [entry.from, entry.to];
    const saved = checkpoints.get(entry.key)?.findLast((checkpoint) => checkpoint.return < entry.call);
    const [read, before] = [reads.get(entry.key), reached.get(entry.key)];
    // A checkpoint stands for what was read only where the log does not say, since it may itself be too far ahead.
    const furthest = logsReads && before !== undefined ? before : Math.max(before ?? 0, saved?.offset ?? 0);
    reached.set(entry.key, Math.max(furthest, to));
    if (entry.f === 'consume') reads.set(entry.key, entry);
    if (saved ? betrayed.has(saved) : !read) continue;
    if (saved && entry.f === 'open') ledger.exercised('resumes-from-checkpoint');

    const selected = saved && entry.f === 'open' && entry.source === 'selector';
    const [anomaly, harm] =
      saved && from < saved.offset
        ? ['replayed', `replayed ${saved.offset - from} checkpointed messages`]
        : from > furthest
          ? ['skipped', `skipped ${from - furthest} messages`]
          : [selected && 'selector-reused', 'started again from the selector'];
    if (!anomaly) continue;
    if (saved) betrayed.add(saved);
    ledger.broken('resumes-from-checkpoint', anomaly, entry.key, () => ({
      headline: `${shown(entry.key)} ${harm}`,
      explanation:
        `The queue had ${saved ? `a checkpoint at ${saved.offset}` : 'no checkpoint'} and had been read up to ` +
        `${furthest}, but ${entry.node} went on from ${from}. Only a queue that was never seen before starts from ` +
        'the selector.',
      story: told(
        saved && said(saved, `checkpointed ${shown(entry.key)} at offset ${saved.offset}`, saved.returnedAt),
        anomaly === 'skipped' ? read && said(read, `read it up to offset ${read.to}`) : undefined,
        entry.f === 'open' ? opened(entry) : said(entry, `read it from offset ${from}`),
      ),
    }));
  }
};

/** Keeps the `open` of each queue's reader. A node that comes up has lost what it had, even if no `down` says so. */
function follow(readers: Map<string, Of<'open'>>, entry: Entry<typeof kinds>): void {
  if (entry.f === 'open') readers.set(entry.key, entry);
  if (entry.f === 'close' && readers.get(entry.key)?.node === entry.node) readers.delete(entry.key);
  if (entry.f !== 'down' && entry.f !== 'up') return;
  for (const [key, { node }] of readers) if (node === entry.node) readers.delete(key);
}

const oneReader: Check = ({ entries }, ledger) => {
  const readers = new Map<string, Of<'open'>>();
  const seen = new Set<string>();
  for (const entry of entries) {
    const other = entry.f === 'open' || entry.f === 'consume' ? readers.get(entry.key) : undefined;
    follow(readers, entry);
    if (entry.f !== 'open' && entry.f !== 'consume') continue;
    if (other && other.node !== entry.node) {
      ledger.broken('one-reader', 'two-readers', entry.key, () => ({
        headline: `${other.node} and ${entry.node} both read ${shown(entry.key)}`,
        explanation: `${other.node} had neither closed the queue nor gone down, so its messages are processed twice.`,
        story: told(opened(other), entry.f === 'open' ? opened(entry) : said(entry, 'read from it')),
      }));
    }
    if (entry.f === 'consume') continue;
    if (seen.has(entry.key)) ledger.exercised('one-reader');
    seen.add(entry.key);
  }
};

/** Every queue that exists must be read, and none that has left may stay open. */
const recovers: Check = (log, ledger) => {
  const routes = log.entries.filter((entry) => entry.f === 'route');
  const blanks = log.entries.filter((entry) => entry.f === 'lookup' && !answers(entry));
  const turns = log.entries.filter(({ f }) => ['open', 'close', 'up', 'down'].includes(f));
  judgeRecovery('recovers', 'consume', log, calmOf(log, [...routes, ...blanks]), ledger, (stretch) => {
    const current = [...new Map(routes.filter((it) => it.calledAt < stretch.to).map((it) => [it.key, it])).values()];
    const everybody = runningBefore(log, stretch.to).length === new Set(log.lives.map(({ node }) => node)).size;
    if (current.length === 0 || !everybody) return 'moot';
    const read = new Set(within(log.entries, stretch).flatMap((it) => (it.f === 'consume' ? [it.key] : [])));
    const open = new Map<string, Of<'open'>>();
    for (const entry of within(turns, { from: -Infinity, to: stretch.to })) follow(open, entry);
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
        route && said(route, `gave ${shown(topic)} the queues ${route.queues.join(', ')}`),
        opened(open.get(key)),
      ],
    };
  });
};

/** An enumerator that finds queues, and readers that checkpoint their offsets. */
export const discovery = protocolJudge({
  name: 'discovery',
  kinds,
  calls: ['lookup', 'checkpoint'],
  untested,
  advice,
  checks: [noRevocationOnFailure, resumesFromCheckpoint, oneReader, recovers],
});
