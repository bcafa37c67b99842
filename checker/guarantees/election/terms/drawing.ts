import { count, number } from '../../../history/counting.ts';
import type { History } from '../../../history/history.ts';
import type { HeldTerm, KeyTerms, Terms } from '../../../terms.ts';
import { spellToken } from '../../ownership/grants/token.ts';
import { couldBeStalls } from './stalls.ts';
import { uncovered } from './time-spans.ts';
import { termOverlaps } from './term-overlaps.ts';
import { electionOf, heldTime, type Term, termsDuring } from './terms.ts';

export const electionWords: Terms['words'] = {
  title: 'Terms by key',
  holder: 'leader',
  held: 'led',
  neverHeld: 'won, but never said that it led',
  uncertain: 'not confirmed, or frozen',
};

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
        terms: ofKey.terms.map(drawnTerm),
        overlaps: termOverlaps(ofKey, election)
          .filter((overlap) => !couldBeStalls(overlap, election))
          .map(({ from, to, earlier, later, anomaly }) => ({
            from,
            to,
            holders: [earlier.client, later.client],
            anomaly,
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
  return { keys, holdersRecur: true, counts, words: electionWords };
}
