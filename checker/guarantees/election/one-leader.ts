import { duration } from '../../history/duration.ts';
import type { ViolationText } from '../ledger.ts';
import { overlaps as overlapsAmong } from '../overlaps.ts';
import type { Breach, ElectionLedger } from './guarantees.ts';
import { campaigned, inOrder, keyName, lasted, resignedLate, won } from './story.ts';
import { mayCoexist } from './terms/coexistence.ts';
import { type TermOverlap, termOverlaps } from './terms/term-overlaps.ts';
import { type Election, freezeOf, isExcusedAt, type KeyElection, type Term } from './terms/terms.ts';
import { coveredTime, lengthOf, type TimeSpan } from './terms/time-spans.ts';

/** For how long some other client was waiting while the term was certain and not excused. */
function contestedTime({ client, unexcused }: Term, { waits }: KeyElection): number {
  const rivalsIn = (span: TimeSpan) => waits.touching(span).filter((wait) => wait.client !== client);
  return unexcused.reduce((sum, span) => sum + coveredTime(span, rivalsIn(span)), 0);
}

/**
 * A term that resigned without ever being asked `leads`, although other terms were, and that overlaps a rival's. Nobody
 * knows until when it led.
 */
function unaskedAndOverlapping({ terms }: KeyElection, { checked }: Election): Term | undefined {
  const isUnasked = ({ checks, ending }: Term) => checked && checks.length === 0 && ending === 'resigned';
  if (!terms.some(isUnasked)) return undefined;
  const unfrozen = terms.filter((term) => !freezeOf(term));
  const spanOf = (term: Term) => ({
    from: term.returnedAt,
    to: isUnasked(term) ? term.endedAt : (term.certainUntil ?? term.returnedAt),
  });
  for (const pair of overlapsAmong(unfrozen, spanOf)) {
    if (pair[0].client !== pair[1].client && !mayCoexist(pair) && pair.some(isUnasked)) return pair.find(isUnasked);
  }
  return undefined;
}

/** Broken when two terms on one key are certain at once, and neither is excused. */
export function judgeOneLeader(election: Election, ledger: ElectionLedger): Breach[] {
  const { keys, work } = election;
  const contests = keys.flatMap((ofKey) => ofKey.terms.map((term) => contestedTime(term, ofKey) / term.ttl));
  const doubt = (reason: string) => ledger.unproven('one-leader', 'inconclusive', reason);
  // A lock that is not meant to renew never has a term of over a TTL.
  if (contests.some((ttls) => ttls > (work === undefined ? 1 : 0))) ledger.exercised('one-leader');
  else if (!contests.some((ttls) => ttls > 0)) doubt('no client waited while another led');
  for (const unasked of keys.flatMap((ofKey) => unaskedAndOverlapping(ofKey, election) ?? [])) {
    doubt(
      `a term of ${unasked.client} on ${keyName(unasked.key)} overlaps a rival's, but has no leads to show until when it led; record leads in every term or in none`,
    );
  }
  for (const term of keys.flatMap(({ terms }) => terms)) noteStaleBelief(term, ledger);
  return keys.flatMap((ofKey) =>
    termOverlaps(ofKey, election).map((overlap): Breach => ({
      ...overlap,
      guarantee: 'one-leader',
      ofKey,
      time: overlap.from,
      overlap,
      describe: () => describeOverlap(overlap),
    })),
  );
}

function describeOverlap(overlap: TermOverlap): ViolationText {
  const { earlier, later, anomaly } = overlap;
  const length = duration(lengthOf(overlap));
  const woken = [earlier, later].find((term) => (freezeOf(term)?.to ?? Infinity) < overlap.from);
  const cause = {
    'cut-off-leader': `${earlier.client} had trouble reaching the store, and went on leading after its lease had passed on.`,
    'late-grant': `The win of ${later.client} arrived after its lease had passed on, and was taken for a fresh one.`,
    'after-failover': `The servers were under a fault, or had just been, and ${later.client} won before ${earlier.client} had stepped down.`,
    'two-leaders': woken ? [] : `Nothing had kept ${earlier.client} from reaching the store.`,
  }[anomaly];
  return {
    headline: `two leaders held ${keyName(earlier.key)} for ${length}`,
    explanation: [
      `${earlier.client} and ${later.client} both believed that they led, for at least ${length}.`,
      woken
        ? `${woken.client} had been frozen, but had run again for over a TTL, in which it could have looked at its clock.`
        : [],
      cause,
    ]
      .flat()
      .join(' '),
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
  const { successor, certainUntil, client, key } = term;
  const freeze = freezeOf(term);
  if (!freeze || !successor || certainUntil === undefined || !isExcusedAt(term, certainUntil)) return;
  const since = Math.max(successor.returnedAt, Math.min(freeze.to, certainUntil));
  if (certainUntil <= successor.returnedAt) return;
  ledger.found('stale-belief', key, () => ({
    explanation:
      `${client} was paused for ${duration(lengthOf(freeze))}, and ` +
      `${successor.client} took over ${keyName(key)}. Once it ran again, ${client} believed for another ` +
      `${duration(certainUntil - since)} that it led. No lease can prevent that, so it does not break one-leader.`,
    operations: [term.call, successor.call, ...(term.lastYes ? [term.lastYes.call] : [])].sort((a, b) => a - b),
  }));
}
