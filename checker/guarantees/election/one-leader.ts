import { duration } from '../../history/duration.ts';
import type { ViolationText } from '../ledger.ts';
import { overlaps as overlapsAmong } from '../overlaps.ts';
import { isStall } from './terms/disturbances.ts';
import { coveredTime, lengthOf, type SpanIndex, type TimeSpan } from './terms/time-spans.ts';
import { againstStalls, type ElectionLedger, untested } from './guarantees.ts';
import { campaigned, inOrder, keyName, lasted, resignedLate, won } from './story.ts';
import type { TermOverlap, termOverlaps } from './terms/term-overlaps.ts';
import { type Election, isExcusedAt, type KeyElection, type Term } from './terms/terms.ts';
import type { Wait } from './terms/waits.ts';

export const isExcusedByStall = ({ freezes }: Term): boolean => freezes.at(0)?.kind === 'stall';

/** For how long some other client was waiting while the term was certain and not excused. */
function contestedTime({ client, unexcused }: Term, waits: SpanIndex<Wait>): number {
  const rivalsIn = (span: TimeSpan) => waits.touching(span).filter((wait) => wait.client !== client);
  return unexcused.reduce((sum, span) => sum + coveredTime(span, rivalsIn(span)), 0);
}

/** Whether a stall excused a cut-off leader that was wrong for longer than it had stalled, so that the fault proved nothing. */
function stallHidesOverlap({ client, freezes, successor, certainUntil }: Term, { disturbances }: Election): boolean {
  const freeze = freezes.at(0);
  if (freeze?.kind !== 'stall' || !successor || certainUntil === undefined) return false;
  const stale = { from: successor.returnedAt, to: certainUntil };
  const touched = disturbances.touching(client, { from: stale.from - successor.lease, to: stale.to });
  if (freezes.some(({ kind }) => kind === 'pause') || !touched.some(({ kind }) => kind === 'link')) return false;
  return (
    lengthOf(stale) >
    lengthOf(freeze) + disturbances.stalledTime([client], stale, (one) => isStall(one) && one !== freeze)
  );
}

/**
 * A term that resigned without ever being asked `leads`, although other terms were, and that overlaps a rival's. Nobody
 * knows until when it led.
 */
function unaskedAndOverlapping({ terms }: KeyElection, { checked }: Election): Term | undefined {
  const isUnasked = ({ checks, ending }: Term) => checked && checks.length === 0 && ending === 'resigned';
  if (!terms.some(isUnasked)) return undefined;
  const unfrozen = terms.filter(({ freezes }) => freezes.length === 0);
  const spanOf = (term: Term) => ({
    from: term.returnedAt,
    to: isUnasked(term) ? term.endedAt : (term.certainUntil ?? term.returnedAt),
  });
  for (const pair of overlapsAmong(unfrozen, spanOf)) {
    if (pair[0].client !== pair[1].client && pair.some(isUnasked)) return pair.find(isUnasked);
  }
  return undefined;
}

/** One key, with what more than one guarantee needs to know of it. */
export interface ExaminedKey extends KeyElection {
  waits: SpanIndex<Wait>;
  overlaps: ReturnType<typeof termOverlaps>;
}

/** Broken when two terms on one key are certain at once, and neither is excused. */
export function judgeOneLeader(keys: readonly ExaminedKey[], election: Election, ledger: ElectionLedger): void {
  const terms = keys.flatMap((ofKey) => ofKey.terms);
  const contests = keys.flatMap((ofKey) => ofKey.terms.map((term) => contestedTime(term, ofKey.waits) / term.ttl));
  const doubt = (reason: string) => ledger.unproven('one-leader', 'inconclusive', reason);
  if (contests.some((ttls) => ttls > 1)) ledger.exercised('one-leader');
  else if (terms.some(isExcusedByStall)) {
    doubt(`${untested['one-leader']}, because stalls excused some; ${againstStalls}`);
  } else if (!contests.some((ttls) => ttls > 0)) doubt('no client waited while another led');
  for (const unasked of keys.flatMap((ofKey) => unaskedAndOverlapping(ofKey, election) ?? [])) {
    doubt(
      `a term of ${unasked.client} on ${keyName(unasked.key)} overlaps a rival's, but has no leads to show until when it led; record leads in every term or in none`,
    );
  }

  const sure = keys.flatMap(({ overlaps }) => overlaps.sure);
  const doubtful = [
    ...keys.flatMap(({ overlaps }) => overlaps.doubtful),
    ...terms.flatMap((earlier) => (stallHidesOverlap(earlier, election) ? { earlier, anomaly: 'cut-off-leader' } : [])),
  ];
  const unsure = doubtful.find(({ anomaly }) => !sure.some((overlap) => overlap.anomaly === anomaly));
  if (unsure) {
    const explanation = `two leaders overlapped, but a stall may have been the cause; ${againstStalls}`;
    if (sure.length === 0) doubt(explanation);
    // The doubt must outlive a violation of another kind, since that one may be accepted.
    else ledger.found('undecided-key', unsure.earlier.key, () => ({ explanation, operations: [unsure.earlier.call] }));
  }

  // Only the first few are told, and the longest say the most.
  for (const overlap of sure.sort((a, b) => lengthOf(b) - lengthOf(a))) {
    ledger.broken('one-leader', overlap.anomaly, overlap.earlier.key, overlap.from, () => describeOverlap(overlap));
  }
  for (const term of terms) noteStaleBelief(term, ledger);
}

function explainCause({ anomaly, earlier, later }: TermOverlap): string {
  return {
    'cut-off-leader': `${earlier.client} had trouble reaching the store, and went on leading after its lease had passed on.`,
    'late-grant': `The win of ${later.client} arrived after its lease had passed on, and was taken for a fresh one.`,
    'after-failover': `The servers were under a fault, or had just been, and the store gave the key away without ${earlier.client} stepping down.`,
    'two-leaders': `No fault of the servers or of ${earlier.client}'s link explains it.`,
  }[anomaly];
}

function describeOverlap(overlap: TermOverlap): ViolationText {
  const { earlier, later, anomaly } = overlap;
  const length = duration(lengthOf(overlap));
  const woken = [earlier, later].find(({ freezes }) => freezes.some(({ to }) => to < overlap.from));
  const cause = woken
    ? `. ${woken.client} had been frozen, but had run again for over a TTL, in which it could have looked at its clock.` +
      (overlap.fault ? ` ${explainCause(overlap)}` : '')
    : `, and neither had been frozen for long enough to lose its lease. ${explainCause(overlap)}`;
  return {
    headline: `two leaders held ${keyName(earlier.key)} for ${length}`,
    explanation: `${earlier.client} and ${later.client} both believed that they led, for at least ${length}${cause}`,
    story: inOrder([
      won(earlier),
      ...(anomaly === 'late-grant' ? [campaigned(later)] : []),
      ...(anomaly === 'two-leaders' ? overlap.strayResigners.map(resignedLate) : []),
      won(later),
      ...lasted(earlier),
      ...lasted(later),
    ]),
  };
}

function noteStaleBelief(term: Term, ledger: ElectionLedger): void {
  const { freezes, successor, certainUntil, client, key } = term;
  const freeze = freezes.at(0);
  if (!freeze || !successor || certainUntil === undefined || !isExcusedAt(term, certainUntil)) return;
  const since = Math.max(successor.returnedAt, Math.min(freeze.to, certainUntil));
  if (certainUntil <= successor.returnedAt) return;
  ledger.found('stale-belief', key, () => ({
    explanation:
      `${client} ${freeze.kind === 'pause' ? 'was paused' : 'stalled'} for ${duration(lengthOf(freeze))}, and ` +
      `${successor.client} took over ${keyName(key)}. Once it ran again, ${client} believed for another ` +
      `${duration(certainUntil - since)} that it led. No lease can prevent that, so it does not break one-leader.`,
    operations: [term.call, successor.call, ...(term.lastYes ? [term.lastYes.call] : [])].sort((a, b) => a - b),
  }));
}
