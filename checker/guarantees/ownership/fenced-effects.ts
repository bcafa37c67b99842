import { countWhile } from '../../count-while.ts';
import type { ViolationText, Ledger } from '../ledger.ts';
import { duration } from '../../history/duration.ts';
import { storyLine, confirmed, heldThrough, storyOf } from './story.ts';
import { leaseEnd, type Grant, type HeldGrant } from './grants/grants.ts';
import type { Holders } from './grants/holders.ts';
import { higherBefore, type TokenStep } from './rising-tokens.ts';
import { keyName, type Step } from './grants/steps.ts';
import { callOf } from './grants/timeline.ts';
import { spellToken } from './grants/token.ts';

const hasToken = (step: Step): step is TokenStep => step.token !== undefined;

/**
 * Broken when a stale act is accepted: one whose token is below that of an act accepted before its call, or one
 * without a token that lies wholly inside another owner's certain hold.
 */
export function judgeFencedEffects(
  steps: readonly Step[],
  grants: readonly Grant[],
  holders: Holders,
  ledger: Ledger<'fenced-effects'>,
): void {
  const acts = steps.filter(({ f, outcome }) => f === 'act' && outcome !== 'info');
  const higher = higherBefore(acts.filter(hasToken).filter(({ outcome }) => outcome === 'ok'));
  const fenced = new Map<Step, Step>();
  for (const act of acts) {
    const newer = hasToken(act) ? higher(act) : undefined;
    const holder = hasToken(act) ? undefined : holders.rival(act.owner, act.call, act.return);
    if (!newer && !holder) continue;
    if (newer && act.outcome === 'fail') ledger.exercised('fenced-effects');
    if (act.outcome === 'fail') fenced.set(act, newer ?? holder!.confirmations[0]);
    else if (newer)
      ledger.broken('fenced-effects', 'stale-token', act.key, act.returnedAt, () =>
        describeStale(act as TokenStep, newer),
      );
    else
      ledger.broken('fenced-effects', 'unfenced-act', act.key, act.returnedAt, () =>
        describeUnfenced(act, holder!, grants),
      );
  }
  for (const grant of grants) {
    const act = grant.work.find((step) => fenced.has(step));
    if (act) notePausedOwner(grant, act, fenced.get(act)!, ledger);
  }
}

/**
 * Call it last. Unless all work carries tokens and they rise, a former holder's work can be accepted unseen, and what
 * was refused may have been the new holder's.
 */
export function requireRisingTokens(
  allWorkHasTokens: boolean,
  ledger: Ledger<'fenced-effects' | 'rising-tokens'>,
): void {
  if (allWorkHasTokens && !ledger.isBroken('rising-tokens')) return;
  const lack = allWorkHasTokens ? 'the tokens do not rise' : 'the work carries no token';
  ledger.unproven('fenced-effects', 'untested', `${lack}, so nothing can refuse that of a former holder`);
}

function describeStale(act: TokenStep, newer: TokenStep): ViolationText {
  const [low, high] = [spellToken(act.token), spellToken(newer.token)];
  return {
    headline: `work on ${keyName(act)} was accepted with token ${low} after token ${high}`,
    explanation:
      `The work of ${act.owner} was accepted with the token ${low}, although that of ${newer.owner} had already been ` +
      `accepted with ${high}. Whatever the lease protects must refuse a token below the highest that it has accepted.`,
    story: storyOf([
      storyLine(newer, `had its work accepted, with token ${high}`),
      storyLine(act, `sent work with token ${low}`, callOf(act)),
      storyLine(act, 'had that work accepted'),
    ]),
  };
}

function describeUnfenced(act: Step, holder: HeldGrant, grants: readonly Grant[]): ViolationText {
  const own = grants.find(({ work }) => work.includes(act))?.confirmations.findLast(({ call }) => call < act.call);
  return {
    headline: `${act.owner} worked on ${keyName(act)} while ${holder.owner} held it`,
    explanation:
      `The work of ${act.owner} was accepted while ${holder.owner} certainly held the lease. It carried no token, so ` +
      'nothing could tell that it came from a former owner. A lease alone cannot stop an owner that stalls: that ' +
      'takes a fencing token.',
    story: storyOf([
      ...(own ? [confirmed(own)] : []),
      ...heldThrough(holder, act.return),
      storyLine(act, 'had its work accepted, without a token'),
    ]),
  };
}

/** An owner that is refused while its lease is still good was not paused: its store is at fault. */
function notePausedOwner(grant: Grant, act: Step, successor: Step, ledger: Ledger<'fenced-effects'>): void {
  const last = grant.confirmations[countWhile(grant.confirmations, ({ call }) => call < act.call) - 1];
  if (!last || (grant.release && grant.release.call < act.call)) return;
  const overdue = act.returnedAt - leaseEnd(last, grant.ttlMs);
  if (overdue <= 0) return;
  ledger.found('paused-owner-fenced', act.key, () => ({
    explanation:
      `${act.owner} went ${duration(act.returnedAt - last.calledAt)} without renewing ${keyName(act)}, and still ` +
      `believed that it owned it ${duration(overdue)} after its lease could have ended. ` +
      `${successor.owner} had taken over, and the work of ${act.owner} was fenced off.`,
    operations: [last.call, successor.call, act.call].sort((a, b) => a - b),
  }));
}
