// What a picture of an election shows. Times are nanoseconds on the history's clock.
import type { History, Value } from '../../../history/history.ts';
import { spellToken } from '../../ownership/grants/token.ts';
import { type TimeSpan, uncovered } from './time-spans.ts';
import { type OverlapAnomaly, termOverlaps } from './term-overlaps.ts';
import { electionOf, heldTime, type Term } from './terms.ts';
import { termsDuring, waitsOf } from './waits.ts';

export interface DrawnTerm {
  client: string;
  owner: string;
  token?: string;
  /** The call index of its campaign. */
  operation: number;
  campaignedAt: number;
  wonAt: number;
  /** Absent if the client never said that it led. */
  certainUntil?: number;
  /** From this time on the term is excused, because its client was frozen. Never before `wonAt`. */
  excusedFrom?: number;
  endedAt: number;
  /** A log says only that a term `stopped`, or has no end for it, which is `unlogged` unless the user said more. */
  ending: Term['ending'] | 'stopped' | 'unlogged';
}

export interface DrawnKey {
  key: Value;
  terms: DrawnTerm[];
  /** Those that break `one-leader`. */
  overlaps: (TimeSpan & { clients: [earlier: string, later: string]; anomaly: OverlapAnomaly })[];
  /** The times in which some client waited and nobody led. */
  gaps: TimeSpan[];
  /** Whether some client waited while another led. A log does not say. */
  contended?: boolean;
}

function drawnTerm(term: Term): DrawnTerm {
  const { client, owner, token, call, calledAt, returnedAt: wonAt, certainUntil, freeze, endedAt, ending } = term;
  const excusedFrom = freeze && Math.max(wonAt, freeze.from);
  const times = { campaignedAt: calledAt, wonAt, certainUntil, excusedFrom, endedAt };
  return { client, owner, token: token && spellToken(token), operation: call, ...times, ending };
}

/** The terms of an election's history, by key, as the judge sees them. */
export function termsOf(history: History): DrawnKey[] {
  const election = electionOf(history);
  return election.keys.map((ofKey) => {
    const whole = { from: ofKey.campaigns[0].calledAt, to: election.end };
    const waits = waitsOf(ofKey, election);
    const unwanted = uncovered(whole, waits.all);
    return {
      key: ofKey.key,
      terms: ofKey.terms.map(drawnTerm),
      overlaps: termOverlaps(ofKey, election).sure.map(({ from, to, earlier, later, anomaly }) => ({
        from,
        to,
        clients: [earlier.client, later.client],
        anomaly,
      })),
      contended: waits.all.some((wait) => termsDuring(ofKey, wait).some(({ client }) => client !== wait.client)),
      gaps: uncovered(whole, [...ofKey.terms.map(heldTime), ...unwanted]),
    };
  });
}
