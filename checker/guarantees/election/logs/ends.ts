import { keepLongest } from '../../overlaps.ts';
import type { LoggedTerm } from './terms.ts';

/** What became of a leader that logged no end before another node led. */
export type OpenTermMeaning = 'crashed' | 'leading';

/** A term with its end worked out. Times are microseconds since 1970. */
export interface BoundedTerm {
  term: LoggedTerm;
  owner: string;
  /** Until when it is taken to have led. */
  until: number;
  /** It logged no end, and may have led on into this later term of another node. */
  followedBy?: LoggedTerm;
  /** Nobody has said whether it crashed or led on. Then this is the latest that it can have led. */
  doubtfulUntil?: number;
}

/** Takes the terms of one key, in the order of their starts. A term with no end lasts at most until the same node's next term or campaign. */
export function withEnds(terms: readonly LoggedTerm[], openTerms?: OpenTermMeaning): BoundedTerm[] {
  const nextStarts = new Map<string, number>();
  let upcoming: readonly LoggedTerm[] = [];
  const bounded = terms.toReversed().map((term): BoundedTerm => {
    const { owner, end } = term;
    if (term.workLines) return { term, owner, until: term.lastSeen, followedBy: undefined };
    const holder = `${term.mode} ${owner}`;
    const limit = Math.min(nextStarts.get(holder) ?? Infinity, term.endedBy ?? Infinity);
    const rival = upcoming.find((other) => other.owner !== owner && other.start < limit);
    nextStarts.set(holder, term.start);
    if (!term.startUnknown) upcoming = keepLongest(upcoming, term, ({ start }) => -start);
    if (end !== undefined) return { term, owner, until: end, followedBy: undefined };
    if (!rival || openTerms === 'leading') return { term, owner, until: limit, followedBy: undefined };
    return { term, owner, until: term.lastSeen, followedBy: rival, ...(!openTerms && { doubtfulUntil: limit }) };
  });
  return bounded.reverse();
}
