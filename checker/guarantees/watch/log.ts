import { countWhile } from '../../count-while.ts';
import { clientName } from '../../history/client-name.ts';
import { BadHistory, type Operation, type Value } from '../../history/history.ts';
import type { StoryLine } from '../../judgement.ts';
import { slot } from '../../slot.ts';
import { canonical, fieldsOf, shown } from '../../history/values.ts';

/** The writes of one key. Each value is written once, but `null`, which is a delete, may repeat. */
export interface Writes {
  key: Value;
  byValue: Map<string, Operation>;
  /** Only those that may have taken effect later than every delete before them, so both ends of them rise. */
  deletes: Operation[];
  /** Of those that were acknowledged, the one that was called last. */
  last?: Operation;
}

export interface Subscription {
  name: string;
  prefix: string;
  watch: Operation;
  unwatch?: Operation;
  /** What it was told of each key, in order. */
  notices: Map<string, Operation[]>;
}

/** The value that a write wrote or a notification told of. */
export function valueOf({ f, input, output }: Operation): Value {
  return f === 'notify' ? (fieldsOf(input).value ?? fieldsOf(output).value ?? null) : input;
}

/** The position by which a write had taken effect, if it ever does. */
export function settled({ outcome, return: end }: Operation): number {
  return outcome === 'ok' ? end! : Infinity;
}

export function covers({ prefix }: Subscription, key: Value): boolean {
  return typeof key === 'string' && key.startsWith(prefix);
}

export function change(operation: Operation): string {
  return valueOf(operation) === null ? 'a delete' : shown(valueOf(operation));
}

export function wrote(write: Operation): StoryLine {
  const { outcome, call } = write;
  const text = `sent ${change(write)}, which ${{ ok: 'was acknowledged', fail: 'failed', info: 'got no answer' }[outcome]}`;
  return {
    time: outcome === 'info' ? write.calledAt : write.returnedAt,
    who: clientName(write),
    text,
    operation: call,
  };
}

export function heard({ name }: Subscription, notice: Operation): StoryLine {
  return { time: notice.calledAt, who: name, text: `was told of ${change(notice)}`, operation: notice.call };
}

export function inOrder(lines: readonly StoryLine[]): StoryLine[] {
  return lines.toSorted((a, b) => a.time! - b.time! || a.operation! - b.operation!);
}

/** Sorts a history's operations by the key that they write or the subscription that they belong to. */
export function logOf(operations: readonly Operation[]) {
  const keys = new Map<string, Writes>();
  const subscriptions = new Map<string, Subscription>();
  for (const operation of operations) {
    const { f, key, input, line } = operation;
    const keyName = canonical(key);
    if (f === 'write') {
      addWrite(
        slot(keys, keyName, (): Writes => ({ key, byValue: new Map(), deletes: [] })),
        operation,
      );
      continue;
    }
    if (f !== 'watch' && f !== 'notify' && f !== 'unwatch') {
      throw new BadHistory(`the model watch knows write, watch, notify and unwatch, but not ${shown(f)}`, line);
    }
    const name = fieldsOf(input).watch;
    if (typeof name !== 'string') throw new BadHistory(`this ${f} lacks the name of its subscription, "watch"`, line);
    const subscription = subscriptions.get(name);
    if (f === 'watch') {
      if (subscription || typeof key !== 'string') {
        throw new BadHistory('a watch needs a name of its own, and its prefix as the key', line);
      }
      subscriptions.set(name, { name, prefix: key, watch: operation, notices: new Map() });
    } else if (!subscription) {
      throw new BadHistory(`no watch before this ${f} is named ${shown(name)}`, line);
    } else if (f === 'unwatch') {
      subscription.unwatch ??= operation;
    } else {
      slot(subscription.notices, keyName, () => []).push(operation);
    }
  }
  return { keys, subscriptions: [...subscriptions.values()] };
}

function addWrite(writes: Writes, write: Operation): void {
  if (write.outcome === 'ok') writes.last = write;
  if (write.input === null) {
    const previous = writes.deletes.at(-1);
    if (write.outcome !== 'fail' && (!previous || settled(write) > settled(previous))) writes.deletes.push(write);
    return;
  }
  const value = canonical(write.input);
  if (writes.byValue.has(value)) {
    throw new BadHistory(`${change(write)} is written twice; the model watch needs each value once a key`, write.line);
  }
  writes.byValue.set(value, write);
}

/**
 * The write that a notification can stand for: one called before it, that did not fail. Of several deletes it is the
 * one that may have taken effect last, which is the reading kindest to the store.
 */
export function sourceOf(notice: Operation, writes: Writes | undefined): Operation | undefined {
  const value = valueOf(notice);
  if (value === null) return writes?.deletes[countWhile(writes.deletes, ({ call }) => call < notice.call) - 1];
  const write = writes?.byValue.get(canonical(value));
  return write && write.call < notice.call && write.outcome !== 'fail' ? write : undefined;
}

/** The first delete that may have taken effect after a write. */
export function deleteAfter(write: Operation, { deletes }: Writes): Operation | undefined {
  return deletes.at(countWhile(deletes, (it) => settled(it) < write.call));
}
