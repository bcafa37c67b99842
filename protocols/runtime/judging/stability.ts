import { countWhile } from '../../../checker/count-while.ts';
import { faultWindows, timesOf } from '../../../checker/history/fault-windows.ts';
import { fieldsOf } from '../../../checker/history/values.ts';
import { name, type TimedEvent } from './fields.ts';
import type { ProtocolHistory } from './history.ts';

/** In nanoseconds. It includes `from`, but not `to`. */
export interface Period {
  from: number;
  to: number;
}

/**
 * Whether the store failed to answer a call: the outcome is unknown, or the call failed with an error. A refused CAS
 * counts as an answer, whatever the reason, and so does the refusal of work that carries an old token.
 */
export const isStoreFailure = ({ f, outcome, error }: Pick<TimedEvent, 'f' | 'outcome' | 'error'>): boolean =>
  outcome === 'info' || (outcome === 'fail' && error !== undefined && error !== 'mismatch' && !/^(cas|act)$/.test(f));

/** A call that takes longer than this many TTLs ends a stable period, as a failed call does. */
export const slowCallTtls = 1 / 3;

/** When a call stopped mattering. One that never returned matters until its node goes down or restarts. */
function endOf({ input, calledAt, returnedAt }: TimedEvent, lifecycle: ProtocolHistory['lifecycle']): number {
  if (returnedAt < Infinity) return returnedAt;
  const node = name.read(fieldsOf(input).node);
  return lifecycle.find((it) => it.node === node && it.f !== 'stall' && it.calledAt >= calledAt)?.calledAt ?? Infinity;
}

/**
 * The periods in which the system is stable, so that a protocol must make progress: no fault is in force, no node
 * starts, stops or stalls, the store answers every call promptly, and none of the protocol's own `changes` happens.
 */
export function stablePeriods(log: Omit<ProtocolHistory, 'events'>, changes: readonly TimedEvent[] = []): Period[] {
  const isSlow = ({ calledAt, returnedAt }: TimedEvent) => returnedAt - calledAt > slowCallTtls * log.ttl;
  const operations = [...changes, ...log.calls.filter((call) => isStoreFailure(call) || isSlow(call))];
  const disturbances = [
    ...faultWindows(log.history.marks).map(timesOf),
    ...log.lifecycle.map((it) => ({ from: it.calledAt - (it.f === 'stall' ? it.ms * 1e6 : 0), to: it.calledAt })),
    ...operations.map((operation) => ({ from: operation.calledAt, to: endOf(operation, log.lifecycle) })),
  ].sort((a, b) => a.from - b.from);

  const stable: Period[] = [];
  let since = disturbances[0]?.to ?? Infinity;
  const end = log.end + 1;
  for (const { from, to } of [...disturbances, { from: end, to: Infinity }]) {
    if (Math.min(from, end) > since) stable.push({ from: since, to: Math.min(from, end) });
    since = Math.max(since, to);
  }
  return stable;
}

/** Whether, at `time`, the system had been stable for at least `length`. */
export function wasStableFor(stable: readonly Period[], length: number, time: number): boolean {
  const period = stable.at(countWhile(stable, ({ to }) => to <= time));
  return period !== undefined && period.from + length <= time;
}

/** The events that were called in a period. `events` must be in the order of their calls. */
export function within<Item extends { calledAt: number }>(events: readonly Item[], { from, to }: Period): Item[] {
  const before = (time: number) => countWhile(events, ({ calledAt }) => calledAt < time);
  return events.slice(before(from), before(to));
}
