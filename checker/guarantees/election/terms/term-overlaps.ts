import { overlaps } from '../../overlaps.ts';
import { compareTokens } from '../../ownership/token.ts';
import { type Disturbance, type Disturbances, isStall, type TimeSpan } from './disturbances.ts';
import { type Election, isFreeze, type KeyElection, type Term } from './terms.ts';

export type OverlapAnomaly = 'cut-off-leader' | 'late-grant' | 'after-failover' | 'two-leaders';

/** A time in which two terms on one key were both certain, and neither was excused. */
export interface TermOverlap extends TimeSpan {
  earlier: Term;
  later: Term;
  anomaly: OverlapAnomaly;
  /** The fault that the anomaly is named after. */
  fault?: Disturbance;
}

function faultOf(kind: Disturbance['kind'], { client }: Term, span: TimeSpan, disturbances: Disturbances) {
  return disturbances.touching(client, span).findLast((one) => one.kind === kind);
}

/** A leader that stays on overlaps one successor after another, all for the reason for which it lost the key. */
function causeOf(earlier: Term, later: Term, election: Election): Pick<TermOverlap, 'anomaly' | 'fault'> {
  const { disturbances, recovery = 0 } = election;
  const began = Math.min(later.returnedAt, earlier.successor?.returnedAt ?? Infinity);
  const cut = faultOf('link', earlier, { from: began - earlier.lease, to: began }, disturbances);
  if (cut) return { anomaly: 'cut-off-leader', fault: cut };

  const askedFirst = later.call < earlier.return;
  const lately = { from: Math.max(later.calledAt, later.returnedAt - later.lease), to: later.returnedAt };
  const slowed = faultOf('link', later, lately, disturbances);
  if (askedFirst && slowed && slowed.from < earlier.returnedAt) return { anomaly: 'late-grant', fault: slowed };

  const failover = faultOf('servers', earlier, { from: began - earlier.lease - recovery, to: began }, disturbances);
  if (failover) return { anomaly: 'after-failover', fault: failover };
  // A failover can set tokens back, so they prove a late grant only where there was none.
  const older = later.token && earlier.token && compareTokens(later.token, earlier.token) < 0;
  return { anomaly: askedFirst && older ? 'late-grant' : 'two-leaders' };
}

/** Stalls of this share of the TTL in all may cost a leader its lease, if it renews at the last moment. */
export const harmfulShare = 0.1;

/**
 * Whether stalls that are too short to be freezes may explain an overlap that lasts until `to`. They delay a leader's
 * stepping down by their own length at most, and they may be what lost it the key if no fault did.
 */
export function stallsExplain(overlap: TermOverlap, to: number, { disturbances }: Election): boolean {
  const { earlier, later, from, fault } = overlap;
  const isMinor = (one: Disturbance) => isStall(one) && !isFreeze(one, earlier);
  const stalledUntil = (end: number) =>
    disturbances.stalledTime([earlier.client, later.client], { from: from - earlier.lease, to: end }, isMinor);
  const stalled = stalledUntil(Math.max(from, to));
  return (stalled > 0 && stalled >= to - from) || (!fault && stalledUntil(from) >= harmfulShare * earlier.ttl);
}

export function overlapBetween(one: Term, other: Term, election: Election): TermOverlap {
  const [earlier, later] = one.return < other.return ? [one, other] : [other, one];
  const to = Math.min(earlier.unexcused?.to ?? Infinity, later.unexcused?.to ?? Infinity);
  return { earlier, later, from: later.returnedAt, to, ...causeOf(earlier, later, election) };
}

/** The overlaps on a key, in the order of their starts. */
export function termOverlaps({ terms }: KeyElection, election: Election): TermOverlap[] {
  const certain = terms.filter(({ unexcused }) => unexcused);
  return [...overlaps(certain, ({ unexcused }) => unexcused!)]
    .map(([one, other]) => overlapBetween(one, other, election))
    .filter((overlap) => !stallsExplain(overlap, overlap.to, election));
}
