import { count, number } from '../../../history/counting.ts';
import type { History } from '../../../history/history.ts';
import type { HeldTerm, KeyTerms, Terms } from '../../../terms.ts';
import { spellToken } from '../../ownership/grants/token.ts';
import { couldBeStalls } from './stalls.ts';
import { uncovered } from './time-spans.ts';
import { anomalyOfOverlap, termOverlaps } from './term-overlaps.ts';
import { electionOf, heldTime, type Term, termsDuring } from './terms.ts';

export const electionWords: Terms['words'] = {
  title: 'Terms by key',
  holder: 'leader',
  held: 'led',
  neverHeld: 'won, but never said that it led',
  uncertain: 'not confirmed, or frozen',
};

export const sharedLockWords = { holder: 'holder', held: 'held it' };

export const endings: Record<Term['ending'], string> = {
  resigned: 'resigned',
  lost: 'learned that it had lost the lead',
  crashed: 'crashed',
  open: 'had not ended when the history did',
};

function drawnTerm(term: Term): HeldTerm {
  const { client, token, checks, resign, calledAt, returnedAt: wonAt, certainUntil, endedAt, ending } = term;
  return {
    holder: client,
    mode: term.mode,
    ttl: term.ttl,
    token: token && spellToken(token),
    operations: [term, ...checks, ...(resign ? [resign] : [])].map(({ call }) => call),
    askedAt: calledAt,
    wonAt,
    certainUntil,
    excused: uncovered({ from: wonAt, to: certainUntil ?? wonAt }, term.unexcused),
    endedAt,
    ending: endings[ending],
  };
}

/** A writer that downgraded is drawn as a writer and then as a reader. */
function drawnParts(term: Term): HeldTerm[] {
  const [whole, at] = [drawnTerm(term), term.downgradedAt ?? Infinity];
  if (at >= whole.endedAt) return [whole];
  const part = (from: number, to: number) => ({
    ...whole,
    wonAt: from,
    endedAt: to,
    certainUntil: whole.certainUntil! >= from ? Math.min(whole.certainUntil!, to) : undefined,
    excused: uncovered({ from, to: Math.min(whole.certainUntil ?? from, to) }, term.unexcused),
  });
  return [
    { ...part(whole.wonAt, at), ending: 'downgraded' },
    { ...part(at, whole.endedAt), mode: 'read', askedAt: undefined },
  ];
}

/** The terms of an election's history, as the judge sees them. */
export function drawElection(history: History): Terms {
  const election = electionOf(history);
  let contended = 0;
  const keys = election.keys
    .filter(({ campaigns }) => campaigns.length > 0)
    .map((ofKey): KeyTerms => {
      const whole = { from: ofKey.campaigns[0].calledAt, to: ofKey.end };
      const { waits } = ofKey;
      if (waits.all.some((wait) => termsDuring(ofKey, wait).some(({ client }) => client !== wait.client))) contended++;
      return {
        key: ofKey.key,
        terms: ofKey.terms.flatMap(drawnParts).sort((a, b) => a.wonAt - b.wonAt),
        overlaps: termOverlaps(ofKey, election)
          .filter((overlap) => !couldBeStalls(overlap, election))
          .map((overlap) => ({
            from: overlap.from,
            to: overlap.to,
            holders: overlap.holders.map(({ client }) => client),
            anomaly: anomalyOfOverlap(overlap, election),
          })),
        gaps: uncovered(whole, [...ofKey.terms.map(heldTime), ...uncovered(whole, waits.all)]),
      };
    });
  const terms = election.keys.flatMap((ofKey) => ofKey.terms);
  const ended = (how: string): string => `${number(terms.filter(({ ending }) => ending === how).length)}\u00a0${how}`;
  const counts = [
    {
      count: contended,
      noun: 'key',
      adjective: 'contended',
      detail: `a client asked for it while another led; ${count(keys.length, 'key')} in all`,
    },
    { count: terms.length, noun: 'term', detail: ['resigned', 'lost', 'crashed'].map(ended).join(', ') },
  ];
  const { limit, permits } = election;
  const words = limit === 'one-leader' ? electionWords : { ...electionWords, ...sharedLockWords };
  return { keys, ...(permits > 1 && { permits }), holdersRecur: true, counts, words };
}
