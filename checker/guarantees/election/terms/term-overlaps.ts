import { overlaps } from '../../overlaps.ts';
import { compareTokens } from '../../ownership/grants/token.ts';
import { type Disturbance, type Disturbances, isStall } from './disturbances.ts';
import type { TimeSpan } from './time-spans.ts';
import type { Election, KeyElection, Term } from './terms.ts';

export type OverlapAnomaly = 'cut-off-leader' | 'late-grant' | 'after-failover' | 'two-leaders';

/** A time in which two terms on one key were both certain, and neither was excused. */
export interface TermOverlap extends TimeSpan {
  earlier: Term;
  later: Term;
  anomaly: OverlapAnomaly;
  /** The fault that the anomaly is named after. */
  fault?: Disturbance;
  /** The older terms whose resign was under way, and may have freed the key. */
  strayResigners: Term[];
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

/**
 * What stalls that are too short to be freezes have to do with an overlap. They `explain` it if
 * they may have kept a leader from stepping down for that long. They `may-have-caused` it if they could have cost the
 * earlier leader its lease, and nothing else can be blamed. A pause that is no freeze can explain an overlap too.
 */
export function partOfStalls(
  { earlier, later, from, to, fault, strayResigners }: TermOverlap,
  { disturbances, freezes }: Election,
): 'explain' | 'may-have-caused' | 'none' {
  const isMinor = (one: Disturbance) => isStall(one) && !freezes.includes(one, earlier);
  const margin = earlier.ttl / 10;
  const during = { from: from - margin, to: Math.max(from, to) + margin };
  // A stall of the store holds up no client's timer, and every fault of the servers brings one.
  const delaysTimers = (one: Disturbance) =>
    one.kind === 'pause'
      ? !freezes.includes(one, one.clients?.includes(later.client) ? later : earlier)
      : one.kind === 'stall' && isMinor(one);
  const stalled = disturbances.stalledTime([earlier.client, later.client], during, delaysTimers);
  // A timer that a stall has delayed fires as soon as its process runs again, so it lets at most a yes or two through.
  const wasBrief = ({ checks }: Term) =>
    checks.filter(({ calledAt }) => calledAt >= from && calledAt <= to).length <= 2;
  if (stalled > 0 && stalled >= to - from && [earlier, later].some(wasBrief)) return 'explain';
  if (fault || strayResigners.length > 0) return 'none';
  const before = { from: from - earlier.lease, to: from };
  return disturbances.couldCostLease(earlier, before, isMinor) ? 'may-have-caused' : 'none';
}

export function overlapBetween(
  one: Term,
  other: Term,
  span: TimeSpan,
  { resigned }: KeyElection,
  election: Election,
): TermOverlap {
  const [earlier, later] = one.return < other.return ? [one, other] : [other, one];
  const from = later.returnedAt;
  const around = { from: Math.max(earlier.returnedAt, from - later.ttl / 2), to: from + later.ttl / 2 };
  const strayResigners = resigned
    .touching(around)
    .filter(
      ({ resign, return: won }) =>
        won < earlier.return &&
        resign!.call < later.return &&
        resign!.returnedAt > around.from &&
        resign!.returnedAt < around.to,
    );
  return { earlier, later, ...span, strayResigners, ...causeOf(earlier, later, election) };
}

/** The overlaps on a key, in the order of their starts. Those that stalls may have caused are `doubtful`. */
export function termOverlaps(ofKey: KeyElection, election: Election): Record<'sure' | 'doubtful', TermOverlap[]> {
  const certain = ofKey.terms.flatMap((term) => term.unexcused.map((span) => ({ term, ...span })));
  const found = { none: [] as TermOverlap[], 'may-have-caused': [] as TermOverlap[], explain: [] as TermOverlap[] };
  for (const [one, other] of overlaps(certain, (span) => span)) {
    const both = { from: other.from, to: Math.min(one.to, other.to) };
    const overlap = overlapBetween(one.term, other.term, both, ofKey, election);
    found[partOfStalls(overlap, election)].push(overlap);
  }
  return { sure: found.none, doubtful: found['may-have-caused'] };
}
