import type { DrawnKey, DrawnTerm } from '../terms/drawing.ts';
import type { JudgedLogKey } from './judge.ts';

/** A log's terms as the report draws those of an election. A leader that still leads is drawn to the end of the log. */
export function drawLog(keys: readonly JudgedLogKey[]): DrawnKey[] {
  let logEnd = -Infinity;
  for (const { terms } of keys) for (const { term } of terms) logEnd = Math.max(logEnd, term.lastSeen);
  const inNs = (microseconds: number) => Math.min(microseconds, logEnd) * 1000;
  return keys.map(({ terms, overlaps, gaps }) => ({
    key: terms[0].term.key,
    terms: terms.map(({ term: { owner, token, call, start, end }, until, followedBy, doubtfulUntil }): DrawnTerm => {
      const unlogged = doubtfulUntil === undefined ? undefined : Math.max(until, followedBy!.start);
      const times = {
        campaignedAt: inNs(start),
        wonAt: inNs(start),
        certainUntil: inNs(until),
        endedAt: inNs(unlogged ?? until),
      };
      const ending =
        end !== undefined ? 'stopped' : unlogged !== undefined ? 'unlogged' : followedBy ? 'crashed' : 'open';
      return { client: owner, owner, token: token ?? undefined, operation: call, ...times, ending };
    }),
    overlaps: overlaps.map(([earlier, later]) => ({
      from: inNs(later.term.start),
      to: inNs(Math.min(earlier.until, later.until)),
      clients: [earlier.owner, later.owner],
      anomaly: 'two-leaders',
    })),
    gaps: gaps.map(([before, after]) => ({ from: inNs(before.until), to: inNs(after.start) })),
  }));
}
