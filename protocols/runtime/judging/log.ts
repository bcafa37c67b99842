import { BadHistory, type History } from '../../../checker/history/history.ts';
import type { StoryLine } from '../../../checker/judgement.ts';
import { shown } from '../../../checker/history/values.ts';
import { amount, type Entry, entryOf, type Format, name, type Timed } from './format.ts';

/** The events of every protocol. */
export const lifecycle = {
  up: { node: name, ttlMs: amount },
  down: { node: name },
  /** The node fell behind its own schedule, over the last `ms`. */
  stall: { node: name, ms: amount },
};

const storeCalls = ['read', 'write', 'cas', 'scan', 'acquire', 'heartbeat', 'release'];

/** A protocol's own kinds of operation. An event counts only if it is `ok`; a call counts whatever came of it. */
export interface Vocabulary<Kinds extends Format> {
  kinds: Kinds;
  calls: readonly (keyof Kinds)[];
}

/** A protocol's history, validated. */
export interface Log<Kinds extends Format = typeof lifecycle> {
  history: History;
  /** In the order of their calls. */
  entries: Entry<Kinds>[];
  lives: Entry<typeof lifecycle>[];
  /** Every call, whether to the store or within the protocol. */
  calls: Timed[];
  /** Nanoseconds: the longest TTL that a node came up with, and the time of the last event. */
  ttl: number;
  end: number;
}

export function logOf<Kinds extends Format>(model: string, words: Vocabulary<Kinds>, history: History): Log<Kinds> {
  const log: Log<Kinds> = { history, entries: [], lives: [], calls: [], ttl: 0, end: 0 };
  let latest = -Infinity;
  for (const operation of history.operations) {
    const { f, line, outcome } = operation;
    const own = Object.hasOwn(words.kinds, f);
    const isCall = own ? words.calls.includes(f) : storeCalls.includes(f);
    if (!own && !isCall) {
      const known = [...new Set([...Object.keys(words.kinds), ...storeCalls])].join(', ');
      throw new BadHistory(`the model ${model} knows ${known}, but not ${shown(f)}`, line);
    }
    const entry = entryOf(operation, own ? words.kinds[f] : {});
    if (entry.calledAt < latest || entry.returnedAt < entry.calledAt) {
      throw new BadHistory('"time" goes back at this call or its return; put events in order on one clock', line);
    }
    latest = entry.calledAt;
    log.end = Math.max(log.end, entry.return < Infinity ? entry.returnedAt : latest);
    if (isCall) log.calls.push(entry);
    else if (outcome !== 'ok') continue;
    if (own) log.entries.push(entry as Entry<Kinds>);
    if (Object.hasOwn(lifecycle, f)) log.lives.push(entry as Entry<typeof lifecycle>);
  }
  for (const life of log.lives) if (life.f === 'up') log.ttl = Math.max(log.ttl, life.ttlMs * 1e6);
  if (log.ttl === 0 && history.operations.length > 0) {
    const example = '{"node": "a", "ttlMs": 15000}';
    throw new BadHistory(`the model ${model} needs an "up" for each node, with a value like ${example}`);
  }
  return log;
}

/** The nodes that were up just before a time, sorted. What happens at the end of a calm is no part of it. */
export function runningBefore({ lives }: Pick<Log, 'lives'>, time: number): string[] {
  const running = new Set<string>();
  for (const { f, node, calledAt } of lives) {
    if (calledAt >= time) break;
    if (f === 'up') running.add(node);
    if (f === 'down') running.delete(node);
  }
  return [...running].sort();
}

/** A line of a story, told by an entry's node. */
export const said = (entry: Timed & { node: string }, text: string, time = entry.calledAt): StoryLine => ({
  time,
  who: entry.node,
  text,
  operation: entry.call,
});

/** The lines that there are, in order. */
export const told = (...beats: (StoryLine | undefined)[]): StoryLine[] =>
  beats
    .filter((beat) => beat !== undefined)
    .sort((a, b) => a.time! - b.time! || (a.operation ?? Infinity) - (b.operation ?? Infinity));
