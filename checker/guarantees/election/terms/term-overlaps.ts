import { compareTokens } from '../../ownership/grants/token.ts';
import { anomalyOf, conflicts } from '../holders/coexist.ts';
import { holdingsOf } from '../holders/holdings.ts';
import type { Fault } from './disturbances.ts';
import type { Misbehaviour } from './stalls.ts';
import { type Election, faultsOn, type KeyElection, type Term } from './terms.ts';
import { lengthOf, type TimeSpan } from './time-spans.ts';

export type OverlapAnomaly = 'cut-off-leader' | 'late-grant' | 'after-failover' | 'two-leaders';

/** A time in which terms that may not coexist were all certain, and none was excused. */
export interface TermOverlap extends Misbehaviour {
  earlier: Term;
  later: Term;
  /** Those two, and any others that took up the permits, in the order of their wins. */
  holders: Term[];
  anomaly: OverlapAnomaly;
  /** The fault that the anomaly is named after. */
  fault?: Fault;
  /** The older terms whose resign was under way, and may have freed the key. */
  strayResigners: Term[];
}

/** A leader that stays on overlaps one successor after another, all for the reason for which it lost the key. */
function causeOf(
  earlier: Term,
  later: Term,
  ofKey: KeyElection,
  { recovery = 0 }: Election,
): Pick<TermOverlap, 'anomaly' | 'fault'> {
  const faultOf = (kind: Fault['kind'], { client }: Term, from: number, to: number) =>
    faultsOn(ofKey, client, { from, to }).findLast((fault) => fault.kind === kind);
  const began = Math.min(later.returnedAt, earlier.successor?.returnedAt ?? Infinity);
  const cut = faultOf('link', earlier, began - earlier.lease, began);
  if (cut) return { anomaly: 'cut-off-leader', fault: cut };

  const askedFirst = later.call < earlier.return;
  const slowed = faultOf('link', later, Math.max(later.calledAt, later.returnedAt - later.lease), later.returnedAt);
  if (askedFirst && slowed && slowed.from < earlier.returnedAt) return { anomaly: 'late-grant', fault: slowed };

  const failover = faultOf('servers', earlier, began - earlier.lease - recovery, began);
  if (failover) return { anomaly: 'after-failover', fault: failover };
  // A failover can set tokens back, so they prove a late grant only where there was none.
  const older = later.token && earlier.token && compareTokens(later.token, earlier.token) < 0;
  return { anomaly: askedFirst && older ? 'late-grant' : 'two-leaders' };
}

/** A delay can keep a leader from stepping down for as long as it lasts. One that costs the lease can for a TTL more. */
function excessOf(span: TimeSpan, terms: readonly Term[], { freezes }: Election): number {
  const length = lengthOf(span);
  return Math.min(length, ...terms.map((term) => Math.max(freezes.spareTime(term), length - term.ttl)));
}

export function overlapBetween(
  one: Term,
  other: Term,
  span: TimeSpan,
  ofKey: KeyElection,
  election: Election,
): TermOverlap {
  const [earlier, later] = one.return < other.return ? [one, other] : [other, one];
  const from = later.returnedAt;
  const around = { from: Math.max(earlier.returnedAt, from - later.ttl / 2), to: from + later.ttl / 2 };
  const strayResigners = ofKey.resigned
    .touching(around)
    .filter(
      ({ resign, return: won }) =>
        won < earlier.return &&
        resign!.call < later.return &&
        resign!.returnedAt > around.from &&
        resign!.returnedAt < around.to,
    );
  return {
    ...span,
    earlier,
    later,
    holders: [earlier, later],
    clients: [earlier.client, later.client],
    excess: excessOf(span, [earlier, later], election),
    strayResigners,
    ...causeOf(earlier, later, ofKey, election),
  };
}

/** The overlaps on a key, in the order of their starts. */
export function termOverlaps(ofKey: KeyElection, election: Election): TermOverlap[] {
  const certain = ofKey.terms.flatMap((term) => (term.isProof ? holdingsOf(term, term.unexcused) : []));
  return [...conflicts(certain, election.permits)].map(({ others, newcomer, from, to }) => {
    const holders = [...others, newcomer].map(({ term }) => term).sort((a, b) => a.return - b.return);
    const before = holders.slice(0, -1);
    const replaced = before.find(({ successor }) => successor && successor.returnedAt <= from) ?? before.at(-1)!;
    const overlap = overlapBetween(replaced, holders.at(-1)!, { from, to }, ofKey, election);
    return { ...overlap, holders, clients: holders.map(({ client }) => client) };
  });
}

/** A plain lock's anomalies name the cause of an overlap, and a shared lock's the rule that it breaks. */
export const anomalyOfOverlap = ({ anomaly, holders }: TermOverlap, { limit }: Election): string =>
  limit === 'one-leader' ? anomaly : anomalyOf(holders);
