import { countWhile } from '../../count-while.ts';
import type { ViolationText, Ledger } from '../ledger.ts';
import { duration } from '../../history/duration.ts';
import { storyLine, heldThrough, storyOf } from './story.ts';
import { leaseEnd, type HeldGrant } from './grants/grants.ts';
import type { Holders } from './grants/holders.ts';
import { claims, keyName, type Step } from './grants/steps.ts';

/** The steps of one key, and who held it. */
export interface HeldKey {
  steps: readonly Step[];
  holders: Holders;
}

/** Broken when two owners certainly hold one key at once. The longest overlaps are listed first. */
export function judgeExclusiveGrants(keys: readonly HeldKey[], ledger: Ledger<'exclusive-grants'>): void {
  if (keys.some(isContended)) ledger.exercised('exclusive-grants');

  const overlaps = keys.flatMap(({ steps, holders }) =>
    holders.grants.flatMap((second) => {
      const { position } = second.certain.from;
      const first = holders.rival(second.owner, position, position);
      return first ? { first, second, steps, length: overlapOf(first, second) } : [];
    }),
  );
  for (const { first, second, steps } of overlaps.sort((a, b) => b.length - a.length)) {
    const { from } = second.certain;
    const renewed = countWhile(first.confirmations, ({ call }) => call < from.position);
    const lapsed = leaseEnd(first.confirmations[renewed - 1], first.ttlMs) <= from.time;
    // A lease that had lapsed is held again only once a later heartbeat says so.
    const time = Math.max(from.time, lapsed ? (first.confirmations.at(renewed)?.returnedAt ?? 0) : 0);
    ledger.broken('exclusive-grants', lapsed ? 'revived-lease' : 'two-owners', second.key, time, () =>
      lapsed ? describeRevival(first, second) : describeOverlap(first, second, steps),
    );
  }
}

const isContended = ({ steps, holders }: HeldKey): boolean =>
  steps.some((step) => claims(step) && step.outcome !== 'info' && holders.rival(step.owner, step.return, step.call));

const overlapOf = (first: HeldGrant, second: HeldGrant): number =>
  Math.min(first.certain.until.time, second.certain.until.time) - second.certain.from.time;

const headline = (first: HeldGrant, second: HeldGrant): string =>
  `two owners held ${keyName(first.acquire)} for ${duration(overlapOf(first, second))}`;

function bothHolds(first: HeldGrant, second: HeldGrant) {
  const { from } = second.certain;
  const secondEndsFirst = second.certain.until.position < first.certain.until.position;
  const ofSecond = heldThrough(second, from.position);
  return [...heldThrough(first, from.position), ...(secondEndsFirst ? ofSecond : ofSecond.slice(0, -1))];
}

function describeOverlap(first: HeldGrant, second: HeldGrant, steps: readonly Step[]): ViolationText {
  // One who got the key during this hold, as a second owner, released nothing but its own lease.
  const holders = new Set([first.owner]);
  for (const { f, outcome, owner, return: end } of steps) {
    if (f === 'acquire' && outcome === 'ok' && end > first.certain.from.position) holders.add(owner);
  }
  const refusal = first.work.find(
    ({ f, outcome, call }) => f === 'heartbeat' && outcome === 'fail' && call < second.certain.from.position,
  );
  const stranger = steps.findLast(
    ({ f, outcome, owner, call }) =>
      f === 'release' &&
      outcome === 'ok' &&
      !holders.has(owner) &&
      call > first.certain.from.position &&
      call < second.certain.from.position,
  );
  const lines = bothHolds(first, second);
  let explanation =
    `The store gave ${keyName(first.acquire)} to ${second.owner} while ${first.owner} still held it: ` +
    `${first.owner} had not released it, and its lease cannot have run out.`;
  if (refusal) {
    lines.push(storyLine(refusal, 'failed to renew it'));
    explanation += ` A renewal had failed, but the time that ${first.owner} was promised before that was not over.`;
  }
  if (stranger) {
    lines.push(storyLine(stranger, `released it while ${first.owner} held it`));
    explanation += ` ${stranger.owner} released it in between, so check that a release compares the owner.`;
  }
  return { headline: headline(first, second), explanation, story: storyOf(lines) };
}

function describeRevival(first: HeldGrant, second: HeldGrant): ViolationText {
  return {
    headline: headline(first, second),
    explanation:
      `The lease of ${first.owner} may have run out when the store gave ${keyName(first.acquire)} to ${second.owner}. ` +
      `But a later heartbeat told ${first.owner} that it had held the lease all along. ` +
      'A heartbeat must refuse a lease that was lost.',
    story: storyOf(bothHolds(first, second)),
  };
}
