import { countWhile } from '../../../checker/count-while.ts';
import type { FaultMark } from '../../../checker/history/history.ts';
import { slot } from '../../../checker/slot.ts';
import { canonical, fieldsOf } from '../../../checker/history/values.ts';
import { name, type Timed } from './format.ts';
import type { Log } from './log.ts';

/** Nanoseconds. It includes `from`, but not `to`. */
export interface Stretch {
  from: number;
  to: number;
}

/**
 * Whether a call shows that the store did not serve: it has no known outcome, or failed with an error. A refused CAS
 * is an answer, whatever the reason, and so is the refusal of work with an old token.
 */
export const troubled = ({ f, outcome, error }: Pick<Timed, 'f' | 'outcome' | 'error'>): boolean =>
  outcome === 'info' || (outcome === 'fail' && error !== undefined && error !== 'mismatch' && !/^(cas|act)$/.test(f));

/** A call that takes longer than this share of the TTL disturbs a protocol as a failed one does. */
export const slowShare = 1 / 3;

/** From the start of each fault to its stop. Faults may overlap, and one that is never stopped lasts for ever. */
function faultStretches(marks: readonly FaultMark[]): Stretch[] {
  const open = new Map<string, Stretch[]>();
  return marks.map(({ f, time, value }) => {
    const [, edge, kind = ''] = /^(start|stop)(?:-(.*))?$/.exec(f) ?? [];
    const stretch = { from: time ?? -Infinity, to: edge === 'start' ? Infinity : (time ?? Infinity) };
    const alike = slot(open, canonical([kind, fieldsOf(value).fault ?? null]), () => []);
    if (edge === 'start') alike.push(stretch);
    if (edge === 'stop' && alike.length > 0) alike.shift()!.to = stretch.to;
    return stretch;
  });
}

/** A call that never ends disturbs until its node goes down or starts afresh. */
function endOf({ input, calledAt, returnedAt }: Timed, lives: Log['lives']): number {
  if (returnedAt < Infinity) return returnedAt;
  const node = name.read(fieldsOf(input).node);
  return (
    lives.find((life) => life.node === node && life.f !== 'stall' && life.calledAt >= calledAt)?.calledAt ?? Infinity
  );
}

/**
 * The stretches in which a protocol has no excuse: no fault is in force, no node comes, goes or stalls, every call is
 * answered promptly, and none of the protocol's own `changes` happens.
 */
export function calmOf(log: Omit<Log, 'entries'>, changes: readonly Timed[] = []): Stretch[] {
  const slow = ({ calledAt, returnedAt }: Timed) => returnedAt - calledAt > slowShare * log.ttl;
  const upsets = [...changes, ...log.calls.filter((call) => troubled(call) || slow(call))];
  const disturbances = [
    ...faultStretches(log.history.marks),
    ...log.lives.map((life) => ({ from: life.calledAt - (life.f === 'stall' ? life.ms * 1e6 : 0), to: life.calledAt })),
    ...upsets.map((upset) => ({ from: upset.calledAt, to: endOf(upset, log.lives) })),
  ].sort((a, b) => a.from - b.from);

  const calm: Stretch[] = [];
  let since = disturbances[0]?.to ?? Infinity;
  const end = log.end + 1;
  for (const { from, to } of [...disturbances, { from: end, to: Infinity }]) {
    if (Math.min(from, end) > since) calm.push({ from: since, to: Math.min(from, end) });
    since = Math.max(since, to);
  }
  return calm;
}

/** Whether it had been calm for `length` at a time. */
export function calmFor(calm: readonly Stretch[], length: number, time: number): boolean {
  const stretch = calm.at(countWhile(calm, ({ to }) => to <= time));
  return stretch !== undefined && stretch.from + length <= time;
}
