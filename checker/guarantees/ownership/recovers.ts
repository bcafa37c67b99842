import { duration } from '../../history/duration.ts';
import type { FaultMark, Value } from '../../history/history.ts';
import { shown } from '../../history/values.ts';
import type { ViolationText } from '../ledger.ts';
import type { OwnershipLedger } from './guarantees.ts';
import { healingOf, type Healing } from './healing.ts';
import { claims, keyName, type Step } from './grants/steps.ts';
import { storyLine, storyOf } from './story.ts';

/** What the attempts to get or renew a lease show about the time after the last fault healed. */
type Recovery =
  | { status: 'held' }
  | { status: 'untested'; reason: string }
  /** `first` and `closing` are the first attempt after the heal, and the one that shows that the bound was missed. */
  | { status: 'broken'; attempts: number; first: Step; closing: Step };

/**
 * Broken when clients try a key for the whole bound after the last fault heals, and no acquire or heartbeat of that key
 * succeeds. Returns a remark if it held for some keys and could not be judged for others.
 */
export function judgeRecovers(
  keys: readonly (readonly Step[])[],
  marks: readonly FaultMark[],
  ledger: OwnershipLedger,
): string | void {
  const untested = (reason: string) => ledger.unproven('recovers', 'untested', reason);
  const healing = healingOf(marks);
  if (typeof healing === 'string') return untested(healing);
  const steps = keys.flat().sort((a, b) => a.call - b.call);
  const misplaced = ({ call, calledAt }: Step) =>
    call < healing.index ? calledAt > healing.time : calledAt < healing.time;
  if (steps.some(misplaced)) return untested("the last heal's time is not on the clients' clock");

  // Clients that move from key to key show that the whole store is down, even if they try no one key for long enough.
  const overall = recoveryOf(steps, healing, () => false);
  const broken = (key: Value, recovery: Recovery & { status: 'broken' }) =>
    ledger.broken('recovers', 'no-recovery', key, healing.time + healing.bound, () =>
      describeNoRecovery(key, recovery, healing),
    );
  if (overall.status === 'broken') return broken(null, overall);

  const unjudged: Value[] = [];
  let anyBroken = false;
  for (const ofKey of keys) {
    const recovery = recoveryOf(ofKey, healing, refusalsOfLiveLeases(ofKey));
    if (recovery.status === 'broken') broken(ofKey[0].key, recovery);
    if (recovery.status === 'untested') unjudged.push(ofKey[0].key);
    anyBroken ||= recovery.status === 'broken';
  }
  if (anyBroken) return undefined;
  if (overall.status === 'untested') return untested(overall.reason);
  ledger.exercised('recovers');
  if (unjudged.length === 0) return undefined;
  return (
    `recovers was judged for ${keys.length - unjudged.length} of ${keys.length} keys. The attempts after the last ` +
    `fault healed do not show whether ${unjudged.length > 1 ? 'the others, such as ' : ''}${shown(unjudged[0])}` +
    `${unjudged.length > 1 ? ',' : ''} recovered in time.`
  );
}

function recoveryOf(
  steps: readonly Step[],
  { index, time, bound }: Healing,
  excused: (step: Step) => boolean,
): Recovery {
  const untested = (reason: string) => ({ status: 'untested' as const, reason });
  const deadline = time + bound;
  const attempts = steps.filter((step) => claims(step) && step.return > index && step.calledAt <= deadline);
  const successes = attempts.filter(({ outcome }) => outcome === 'ok');
  if (successes.some(({ call, returnedAt }) => call > index && returnedAt <= deadline)) return { status: 'held' };
  if (successes.length > 0) return untested('the only successes began before the last heal or ended after the bound');

  // The store may use all of the bound, so only an attempt that ends after the bound shows that it took longer.
  const ended = steps.filter((step) => claims(step) && step.return > index && step.return < Infinity);
  const closing = ended.find((step) => step.outcome !== 'ok' && step.returnedAt >= deadline && !excused(step));
  if (!closing || longestGap(ended, time, closing) > bound / 2) {
    return untested(`clients did not keep trying for ${duration(bound)} after the last heal`);
  }
  if (ended.some(({ outcome, call }) => outcome === 'ok' && call < closing.return)) {
    return untested('the first success came just after the bound, so the store may have been ready within it');
  }
  return { status: 'broken', attempts: attempts.length, first: ended[0], closing };
}

/**
 * A store is right to refuse a key while a lease of it may still be running: one with a long TTL, or one that an
 * acquire won without hearing of it. The test takes the steps in the order of their calls.
 */
function refusalsOfLiveLeases(steps: readonly Step[]): (step: Step) => boolean {
  const leaseEnds = new Map<string, number>();
  const ttls = new Map<string, number>();
  let next = 0;
  return (refusal) => {
    if (refusal.outcome !== 'fail') return false;
    for (; next < steps.length && steps[next].call < refusal.return; next++) {
      const step = steps[next];
      if (step.ttlMs !== undefined) ttls.set(step.owner, step.ttlMs);
      if (step.f === 'release' && step.outcome === 'ok' && step.return < refusal.call) leaseEnds.delete(step.owner);
      if (!claims(step) || step.outcome === 'fail') continue;
      const grantedBy = step.returnedAt < Infinity ? step.returnedAt : step.calledAt;
      leaseEnds.set(step.owner, grantedBy + (ttls.get(step.owner) ?? 0) * 1e6);
    }
    for (const [owner, end] of leaseEnds) {
      if (end >= refusal.calledAt) return true;
      leaseEnds.delete(owner);
    }
    return false;
  };
}

/** The longest time from `since` up to the step `closing` in which no attempt was under way. */
function longestGap(attempts: readonly Step[], since: number, closing: Step): number {
  let [longest, busyUntil] = [0, since];
  for (const { call, calledAt, returnedAt } of attempts) {
    if (call > closing.call) break;
    longest = Math.max(longest, calledAt - busyUntil);
    busyUntil = Math.max(busyUntil, returnedAt);
  }
  return longest;
}

function describeNoRecovery(
  key: Value,
  { attempts, first, closing }: Recovery & { status: 'broken' },
  { time, bound }: Healing,
): ViolationText {
  const lines = [...new Set([first, closing])].map((step) =>
    storyLine(step, `could not ${step.f === 'acquire' ? 'acquire' : 'renew'} ${keyName(step)}`),
  );
  const deadline = { time: time + bound, who: '', text: 'the store should have been serving again' };
  const ofKey = key === null ? '' : ` of ${shown(key)}`;
  return {
    headline: `nobody got a lease${ofKey} in the ${duration(bound)} after the last fault healed`,
    explanation:
      `With every fault healed, the store had ${duration(bound)} to serve again: the TTL plus its failover time. ` +
      `Clients tried ${attempts === 1 ? 'once' : `${attempts} times`} in that time, and no acquire or heartbeat${ofKey} succeeded.`,
    story: [...storyOf(lines), deadline].sort((a, b) => a.time! - b.time!),
  };
}
