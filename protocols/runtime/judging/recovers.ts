import { countWhile } from '../../../checker/count-while.ts';
import type { Ledger } from '../../../checker/guarantees/ledger.ts';
import { duration } from '../../../checker/history/duration.ts';
import type { Value } from '../../../checker/history/history.ts';
import type { StoryLine } from '../../../checker/judgement.ts';
import { healingOf } from '../../../checker/guarantees/ownership/healing.ts';
import type { Stretch } from './calm.ts';
import { type Log, told } from './log.ts';

/** In TTLs of calm: by when a protocol must have dealt with whatever came before, and by when that must show. */
export const settledTtls = 2;
export const recoveryTtls = 4;

/** What a protocol failed to do. */
export interface Shortfall {
  anomaly: string;
  key: Value;
  /** One clause, to which the length of the calm is added. */
  headline: string;
  explanation: string;
  story: (StoryLine | undefined)[];
}

/** Looks at what the protocol did in a stretch. `moot` is for one in which it had nothing to do. */
export type Goal = (stretch: Stretch) => Shortfall | 'met' | 'moot';

/**
 * Broken when the goal is not met in the third and fourth TTL of a calm. `sign` is the kind of event that shows progress.
 * A log without a single one may simply leave them out, so it raises a doubt and no violation.
 */
export function judgeRecovery<Guarantee extends string>(
  guarantee: Guarantee,
  sign: string,
  { ttl, end, lives, history }: Omit<Log, 'entries'>,
  calm: readonly Stretch[],
  ledger: Ledger<Guarantee>,
  goal: Goal,
): void {
  const logged = history.operations.some(({ f }) => f === sign);
  const long = calm.filter(({ from, to }) => to - from >= recoveryTtls * ttl);
  for (const { from } of long) {
    const outcome = goal({ from: from + settledTtls * ttl, to: from + recoveryTtls * ttl });
    if (outcome === 'met') ledger.exercised(guarantee);
    if (typeof outcome === 'string') continue;
    if (!logged) {
      return ledger.unproven(guarantee, 'inconclusive', `${outcome.headline}, or the history leaves out "${sign}"`);
    }
    ledger.broken(guarantee, outcome.anomaly, outcome.key, () => ({
      headline: `${outcome.headline} after ${duration(recoveryTtls * ttl)} of calm`,
      explanation: `${outcome.explanation} In that time no fault was in force, and the store answered promptly.`,
      story: told(
        ...outcome.story,
        { time: from, who: '', text: 'all was calm from here on' },
        { time: from + recoveryTtls * ttl, who: '', text: outcome.headline },
      ),
    }));
  }

  // A store that stays restless after the last fault excuses the protocol, but the run must not pass on that excuse.
  const lastMark = history.marks.at(-1)?.time ?? -Infinity;
  if (long.some(({ from }) => from >= lastMark)) return;
  const healing = healingOf(history.marks);
  const outcome = goal({ from: Math.max(lastMark, end - settledTtls * ttl), to: end + 1 });
  if (outcome === 'moot') return;
  if (outcome === 'met') return typeof healing === 'string' ? undefined : ledger.exercised(guarantee);
  const since = end - 2 * recoveryTtls * ttl;
  const restless = since >= lives[0].calledAt && !calm.some(({ from, to }) => to - Math.max(from, since) >= ttl);
  const healed = lastMark <= since && !history.marks.at(-1)?.f.startsWith('start');
  const waited = typeof healing === 'string' ? restless && healed : end - healing.time >= healing.bound;
  const lack = `the history ends without ${duration(recoveryTtls * ttl)} of calm`;
  ledger.unproven(guarantee, waited ? 'inconclusive' : 'untested', `${outcome.headline}, but ${lack}`);
}

/** Of events in the order of their calls, those of a stretch. */
export function within<Item extends { calledAt: number }>(items: readonly Item[], { from, to }: Stretch): Item[] {
  const before = (time: number) => countWhile(items, ({ calledAt }) => calledAt < time);
  return items.slice(before(from), before(to));
}
