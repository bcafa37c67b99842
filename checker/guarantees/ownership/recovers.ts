import { healingOf } from './healing.ts';
import { duration } from '../../history/duration.ts';
import type { FaultMark } from '../../history/history.ts';
import { beat, storyOf } from './beats.ts';
import type { OwnershipLedger } from './guarantees.ts';
import { claims, keyName, type Step } from './steps.ts';

/** Broken when clients try for the whole bound after the last fault heals, and no acquire or heartbeat succeeds. */
export function judgeRecovers(steps: readonly Step[], marks: readonly FaultMark[], ledger: OwnershipLedger): void {
  const untested = (reason: string) => ledger.unproven('recovers', 'untested', reason);
  const healing = healingOf(marks);
  if (typeof healing === 'string') return untested(healing);
  const { index, time, bound } = healing;
  const deadline = time + bound;
  const misplaced = (step: Step) => (step.call < index ? step.calledAt > time : step.calledAt < time);
  if (steps.some(misplaced)) return untested("the last heal's time is not on the clients' clock");

  const tries = steps.filter((step) => claims(step) && step.return > index && step.calledAt <= deadline);
  const successes = tries.filter(({ outcome }) => outcome === 'ok');
  if (successes.some(({ call, returnedAt }) => call > index && returnedAt <= deadline)) {
    return ledger.exercised('recovers');
  }
  if (successes.length > 0) return untested('the only successes began before the last heal or ended after the bound');

  // The store may use all of the bound, so only a try that lasts to its end, or follows it, shows that it took longer.
  const ended = steps.filter((step) => claims(step) && step.return > index && step.return < Infinity);
  const closing = ended.find(({ outcome, returnedAt }) => outcome !== 'ok' && returnedAt >= deadline);
  if (!closing || longestRest(ended, time, closing) > bound / 2) {
    return untested(`clients did not keep trying for ${duration(bound)} after the last heal`);
  }
  if (ended.some(({ outcome, call }) => outcome === 'ok' && call < closing.return)) {
    return untested('the first success came just after the bound, so the store may have been ready within it');
  }
  const told = [...new Set([ended[0], closing])].map((step) =>
    beat(step, `could not ${step.f === 'acquire' ? 'acquire' : 'renew'} ${keyName(step)}`),
  );
  ledger.broken('recovers', 'no-recovery', null, () => ({
    headline: `nobody got a lease in the ${duration(bound)} after the last fault healed`,
    explanation:
      `With every fault healed, the store had ${duration(bound)} to serve again: the TTL plus its failover time. ` +
      `Clients tried ${tries.length === 1 ? 'once' : `${tries.length} times`} in that time, and no acquire or heartbeat succeeded.`,
    story: [...storyOf(told), { time: deadline, who: '', text: 'the store should have been serving again' }].sort(
      (a, b) => a.time! - b.time!,
    ),
  }));
}

/** The longest time from `since` up to the step `closing` in which no try was under way. */
function longestRest(tries: readonly Step[], since: number, closing: Step): number {
  let [longest, busyUntil] = [0, since];
  for (const { call, calledAt, returnedAt } of tries) {
    if (call > closing.call) break;
    longest = Math.max(longest, calledAt - busyUntil);
    busyUntil = Math.max(busyUntil, returnedAt);
  }
  return longest;
}
