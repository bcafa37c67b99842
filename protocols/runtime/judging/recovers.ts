import type { Ledger } from '../../../checker/guarantees/ledger.ts';
import { healingOf } from '../../../checker/guarantees/ownership/healing.ts';
import { duration } from '../../../checker/history/duration.ts';
import { faultFreeSince, faultWindows } from '../../../checker/history/fault-windows.ts';
import type { Value } from '../../../checker/history/history.ts';
import type { StoryLine } from '../../../checker/judgement.ts';
import type { ProtocolHistory } from './history.ts';
import type { Period } from './stability.ts';
import { inTimeOrder } from './story.ts';

/** After this many stable TTLs, a protocol must have dealt with whatever happened before. */
export const settledTtls = 2;
/** After this many, its progress must have shown in the history. */
export const recoveryTtls = 4;

/** What a protocol failed to do. */
export interface MissedGoal {
  anomaly: string;
  key: Value;
  /** One clause. The length of the stable period is appended to it. */
  headline: string;
  explanation: string;
  story: (StoryLine | undefined)[];
}

/** Says whether the protocol reached its goal during a period. */
export type RecoveryGoal = (period: Period) => MissedGoal | 'met' | 'nothing-to-do';

/**
 * Breaks the guarantee if the goal is not met in the third and fourth TTL of a stable period.
 *
 * `progressEvent` is the `f` of the events that show progress. A history without any may come from a system that does
 * not log them, so it is inconclusive and not a violation.
 */
export function judgeRecovery<Guarantee extends string>(
  guarantee: Guarantee,
  progressEvent: string,
  { ttl, end, lifecycle, history }: Omit<ProtocolHistory, 'events'>,
  stable: readonly Period[],
  ledger: Ledger<Guarantee>,
  goal: RecoveryGoal,
): void {
  const logsProgress = history.operations.some(({ f }) => f === progressEvent);
  const needed = duration(recoveryTtls * ttl);
  const longEnough = stable.filter(({ from, to }) => to - from >= recoveryTtls * ttl);
  for (const { from } of longEnough) {
    const outcome = goal({ from: from + settledTtls * ttl, to: from + recoveryTtls * ttl });
    if (outcome === 'met') ledger.exercised(guarantee);
    if (typeof outcome === 'string') continue;
    if (!logsProgress) {
      const reason = `${outcome.headline}, or the history leaves out "${progressEvent}"`;
      return ledger.unproven(guarantee, 'inconclusive', reason);
    }
    ledger.broken(guarantee, outcome.anomaly, outcome.key, from + recoveryTtls * ttl, () => ({
      headline: `${outcome.headline} after ${needed} without a fault`,
      explanation: `${outcome.explanation} In that time no fault was in force, and the store answered promptly.`,
      story: inTimeOrder(
        ...outcome.story,
        { time: from, who: '', text: 'from here on there was no fault, restart, stall or failed call' },
        { time: from + recoveryTtls * ttl, who: '', text: outcome.headline },
      ),
    }));
  }

  // If the store is never stable after the last fault, the protocol is not to blame. But the run must not pass either,
  // unless the goal is met at the end of the history.
  const healedAt = faultFreeSince(faultWindows(history.marks));
  if (longEnough.some(({ from }) => from >= healedAt)) return;
  const healing = healingOf(history.marks);
  const lastTtls = end - settledTtls * ttl;
  const outcome = goal({ from: healedAt < Infinity ? Math.max(healedAt, lastTtls) : lastTtls, to: end + 1 });
  if (outcome === 'nothing-to-do') return;
  if (outcome === 'met') return typeof healing === 'string' ? undefined : ledger.exercised(guarantee);

  // A history that merely ends too soon leaves the guarantee untested. One that waited long enough is inconclusive.
  const since = end - 2 * recoveryTtls * ttl;
  const neverStable =
    since >= lifecycle[0].calledAt && !stable.some(({ from, to }) => to - Math.max(from, since) >= ttl);
  const waited = typeof healing === 'string' ? neverStable && healedAt <= since : end - healing.time >= healing.bound;
  const reason = `${outcome.headline}, but the history does not end with ${needed} free of faults and failed calls`;
  ledger.unproven(guarantee, waited ? 'inconclusive' : 'untested', reason);
}
