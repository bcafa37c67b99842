import type { FaultMark } from '../history.ts';
import type { Timed } from './format.ts';
import type { Log } from './log.ts';

/** Nanoseconds. */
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

/** From the start of each fault to its stop. A fault that is never stopped lasts for ever. */
function faultStretches(marks: readonly FaultMark[]): Stretch[] {
  const open = new Map<string, Stretch>();
  return marks.map(({ f, time }) => {
    const [, edge, kind = ''] = /^(start|stop)(?:-(.*))?$/.exec(f) ?? [];
    const stretch = { from: time ?? -Infinity, to: time ?? Infinity };
    const begun = open.get(kind);
    if (edge === 'start' && !begun) open.set(kind, Object.assign(stretch, { to: Infinity }));
    if (edge === 'stop' && begun) {
      begun.to = stretch.to;
      open.delete(kind);
    }
    return stretch;
  });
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
    ...upsets.map(({ calledAt, returnedAt }) => ({ from: calledAt, to: returnedAt })),
  ].sort((a, b) => a.from - b.from);

  const calm: Stretch[] = [];
  let since = disturbances[0]?.to ?? Infinity;
  for (const { from, to } of [...disturbances, { from: log.end, to: Infinity }]) {
    if (Math.min(from, log.end) > since) calm.push({ from: since, to: Math.min(from, log.end) });
    since = Math.max(since, to);
  }
  return calm;
}

/** Whether it had been calm for `length` at a time. */
export const calmFor = (calm: readonly Stretch[], length: number, time: number): boolean =>
  calm.some(({ from, to }) => from + length <= time && time <= to);
