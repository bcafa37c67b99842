import { duration } from '../../../history/duration.ts';
import type { HeldTerm, KeyTerms, Terms } from '../../../terms.ts';
import { electionWords, endings, sharedLockWords } from '../terms/drawing.ts';
import type { JudgedLog } from './judge.ts';

/** A log's terms as the report draws those of an election. A leader that still leads is drawn to the end of the log. */
export function drawLog({ keys, end: logEnd }: JudgedLog, permits = 1): Terms {
  const inNs = (microseconds: number) => Math.min(microseconds, logEnd) * 1000;
  const drawn = keys.map(({ terms, overlaps, gaps }): KeyTerms => ({
    key: terms[0].term.key,
    terms: terms.map(({ term, until, followedBy, doubtfulUntil }): HeldTerm => {
      const { owner, token, mode, call, start, end, workLines } = term;
      const unlogged = doubtfulUntil === undefined ? undefined : Math.max(until, followedBy!.start);
      const times = {
        wonAt: inNs(start),
        certainUntil: inNs(until),
        endedAt: inNs(unlogged ?? until),
      };
      const withoutEnd =
        unlogged === undefined
          ? endings[followedBy ? 'crashed' : 'open']
          : 'had logged no end, and another node became the leader';
      const ending =
        end === undefined ? withoutEnd : workLines ? 'had worked outside any term of its own' : 'stopped leading';
      return { holder: owner, token: token ?? undefined, mode, operations: [call], ...times, ending };
    }),
    overlaps: overlaps.map(({ from, to, terms, anomaly }) => ({
      from: inNs(from),
      to: inNs(to),
      holders: terms.map(({ owner }) => owner),
      anomaly,
    })),
    gaps: gaps.map(([before, after]) => ({ from: inNs(before.until), to: inNs(after.start) })),
  }));
  const terms = drawn.flatMap((ofKey) => ofKey.terms);
  const start = terms.reduce((first, { wonAt }) => Math.min(first, wonAt), Infinity);
  const shared = permits > 1 || terms.some(({ mode }) => mode !== undefined);
  const words = { ...electionWords, ...(shared && sharedLockWords) };
  const counts = [
    { count: terms.length, noun: 'term', detail: `in ${duration(inNs(logEnd) - start)}` },
    { count: keys.length, noun: 'key', detail: '' },
    { count: new Set(terms.map(({ holder }) => holder)).size, noun: words.holder, detail: '' },
  ];
  return { keys: drawn, ...(permits > 1 && { permits }), holdersRecur: true, counts, words };
}
