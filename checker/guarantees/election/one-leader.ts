import { duration } from '../../history/duration.ts';
import type { ViolationText } from '../ledger.ts';
import type { Breach, ElectionLedger } from './guarantees.ts';
import { conflicts } from './holders/coexist.ts';
import { describeHolders } from './holders/holder-limit.ts';
import { holdingsOf, timesWithoutRoom } from './holders/holdings.ts';
import { campaigned, inOrder, keyName, lasted, resignedLate, won } from './story.ts';
import { anomalyOfOverlap, type TermOverlap, termOverlaps } from './terms/term-overlaps.ts';
import { type Election, freezeOf, isChecked, isExcusedAt, type KeyElection, type Term } from './terms/terms.ts';
import { coveredTime, lengthOf, type TimeSpan } from './terms/time-spans.ts';

/** For how long the holders left no room for a waiting client, while the term was certain and not excused. */
function contestedTime({ client, unexcused }: Term, { waits, held }: KeyElection, permits: number): number {
  function keptOutIn(span: TimeSpan): TimeSpan[] {
    const holders = held.touching(span).flatMap((term) => holdingsOf(term, term.unexcused));
    const rivals = waits.touching(span).filter((wait) => wait.client !== client);
    return rivals.flatMap((wait) => timesWithoutRoom({ ...wait, mode: wait.first.mode }, holders, permits));
  }
  return unexcused.reduce((sum, span) => sum + coveredTime(span, keptOutIn(span)), 0);
}

/**
 * A term that resigned without ever being asked `leads`, although other terms were, and that overlaps a rival's. Nobody
 * knows until when it led.
 */
function unaskedAndOverlapping({ terms }: KeyElection, election: Election): Term | undefined {
  const isUnasked = (term: Term) => isChecked(term, election) && term.checks.length === 0 && term.ending === 'resigned';
  if (!terms.some(isUnasked)) return undefined;
  const unfrozen = terms.filter((term) => !freezeOf(term));
  const spanOf = (term: Term) => ({
    from: term.returnedAt,
    to: isUnasked(term) ? term.endedAt : (term.certainUntil ?? term.returnedAt),
  });
  const holdings = unfrozen.flatMap((term) => holdingsOf(term, [spanOf(term)]));
  for (const { others, newcomer } of conflicts(holdings, election.permits)) {
    const all = [...others, newcomer].map(({ term }) => term);
    if (all[0].client !== newcomer.term.client && all.some(isUnasked)) return all.find(isUnasked);
  }
  return undefined;
}

/** Broken when terms that may not coexist are certain at once, and none is excused. It is `holder-limit` too. */
export function judgeOneLeader(election: Election, ledger: ElectionLedger): Breach[] {
  const { keys, work, limit, permits } = election;
  const contests = keys.flatMap((ofKey) => ofKey.terms.map((term) => contestedTime(term, ofKey, permits) / term.ttl));
  const doubt = (reason: string) => ledger.unproven(limit, 'inconclusive', reason);
  // A lock that is not meant to renew never has a term of over a TTL.
  if (contests.some((ttls) => ttls > (work === undefined ? 1 : 0))) ledger.exercised(limit);
  else if (!contests.some((ttls) => ttls > 0)) doubt('no client waited while another led');
  for (const unasked of keys.flatMap((ofKey) => unaskedAndOverlapping(ofKey, election) ?? [])) {
    doubt(
      `a term of ${unasked.client} on ${keyName(unasked.key)} overlaps a rival's, but has no leads to show until when it led; record leads in every term or in none`,
    );
  }
  for (const term of keys.flatMap(({ terms }) => terms)) noteStaleBelief(term, election, ledger);
  return keys.flatMap((ofKey) =>
    termOverlaps(ofKey, election).map((overlap): Breach => ({
      ...overlap,
      guarantee: limit,
      anomaly: anomalyOfOverlap(overlap, election),
      ofKey,
      time: overlap.from,
      overlap,
      describe: () => describeOverlap(overlap, election),
    })),
  );
}

function describeOverlap(overlap: TermOverlap, { limit, permits }: Election): ViolationText {
  const { earlier, later, anomaly } = overlap;
  const length = duration(lengthOf(overlap));
  const woken = [earlier, later].find((term) => (freezeOf(term)?.to ?? Infinity) < overlap.from);
  const cause = {
    'cut-off-leader': `${earlier.client} had trouble reaching the store, and went on leading after its lease had passed on.`,
    'late-grant': `The win of ${later.client} arrived after its lease had passed on, and was taken for a fresh one.`,
    'after-failover': `The servers were under a fault, or had just been, and ${later.client} won before ${earlier.client} had stepped down.`,
    'two-leaders': woken ? [] : `No fault had touched the servers or ${earlier.client}'s link in the lease before.`,
  }[anomaly];
  const causes = [
    woken
      ? `${woken.client} had been frozen, but had run again for over a TTL, in which it could have looked at its clock.`
      : [],
    cause,
  ].flat();
  if (limit === 'holder-limit') return describeHolders(overlap, permits, causes);
  return {
    headline: `two leaders held ${keyName(earlier.key)} for ${length}`,
    explanation: [
      `${earlier.client} and ${later.client} both believed that they led, for at least ${length}.`,
      ...causes,
    ].join(' '),
    story: inOrder([
      won(earlier),
      ...(anomaly === 'late-grant' ? [campaigned(later)] : []),
      ...(anomaly === 'two-leaders' ? overlap.strayResigners.map(resignedLate) : []),
      won(later),
      // How the other term went on is of no interest, unless it was lost too.
      ...[earlier, later]
        .filter(({ no, endedAt }) => no ?? endedAt <= Math.min(earlier.endedAt, later.endedAt))
        .flatMap(lasted),
    ]),
  };
}

function noteStaleBelief(term: Term, { limit }: Election, ledger: ElectionLedger): void {
  const { successor, certainUntil, client, key } = term;
  const freeze = freezeOf(term);
  if (!freeze || !successor || certainUntil === undefined || !isExcusedAt(term, certainUntil)) return;
  const since = Math.max(successor.returnedAt, Math.min(freeze.to, certainUntil));
  if (certainUntil <= successor.returnedAt) return;
  ledger.found('stale-belief', key, () => ({
    explanation:
      `${client} was paused for ${duration(lengthOf(freeze))}, and ` +
      `${successor.client} took over ${keyName(key)}. Once it ran again, ${client} believed for another ` +
      `${duration(certainUntil - since)} that it led. No lease can prevent that, so it does not break ${limit}.`,
    operations: [term.call, successor.call, ...(term.lastYes ? [term.lastYes.call] : [])].sort((a, b) => a - b),
  }));
}
