// A `work` line proves its own moment. Inside its node's own term it adds little; outside, it may break `one-leader`.
import { slot } from '../../../slot.ts';
import { byStart, nodeAndKey, type LogEntry, type LoggedTerm, type LogPlace } from './terms.ts';

/** The `work` lines of one node and key in one file. There may be millions, so they are two arrays of numbers. */
export interface WorkLines extends Pick<LogEntry, 'file' | 'owner' | 'key'> {
  times: number[];
  lines: number[];
}

/** One `work` line, with the lines around it that are drawn as one term. */
export interface WorkLine extends LogPlace {
  time: number;
  term: LoggedTerm;
}

/**
 * A node *returns* when it works again within a lease of its own last line, with another node's line between them.
 * An alternation is a series of returns.
 *
 *     a  ──x──x───────x──────────
 *     b  ─────────x───────x──x───    two returns, from b's first line to a's last
 */
export interface Alternation {
  from: number;
  to: number;
  returns: number;
  /** Two returns in a row were each within the lease, or within the shortest lease if it is not known. */
  repeated: boolean;
  /** Its first three or four lines. */
  lines: WorkLine[];
}

export interface TermsAndWork {
  /** In the order of their starts. */
  terms: LoggedTerm[];
  alternations: Alternation[];
  leaseMs: number | undefined;
}

/** What a lease that is not known is taken to lie between. */
export const [shortestLeaseMs, longestLeaseMs] = [5000, 60_000];

/** The index of the last of the terms that started before a time, or -1. */
function lastBefore(terms: readonly LoggedTerm[], time: number): number {
  let [low, high] = [0, terms.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (terms[middle].start < time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The lines outside their nodes' own terms, in the order of their times. The others show that an open term went on. */
function* outsideOwnTerms(terms: readonly LoggedTerm[], work: readonly WorkLines[]): Generator<[WorkLines, number]> {
  const termsOfNodes = new Map<string, LoggedTerm[]>();
  for (const term of terms) slot(termsOfNodes, nodeAndKey(term), () => []).push(term);
  const [series, places]: [WorkLines[], number[]] = [[], []];
  for (const one of work) {
    const own = termsOfNodes.get(nodeAndKey(one)) ?? [];
    for (const [at, time] of one.times.entries()) {
      // The digits that a line leaves out may put it before its own win.
      const term: LoggedTerm | undefined = own[lastBefore(own, time + Math.max(one.file.resolution, 1))];
      const goesOn = term && term.end === undefined && !term.winUnlogged && time < (term.endedBy ?? Infinity);
      if (goesOn) term.lastSeen = Math.max(term.lastSeen, time);
      if (term && !term.startUnknown && time <= term.lastSeen) continue;
      series.push(one);
      places.push(at);
    }
  }
  const timeOf = (nth: number) => series[nth].times[places[nth]];
  for (const nth of places.map((_, at) => at).sort((a, b) => timeOf(a) - timeOf(b))) yield [series[nth], places[nth]];
}

/** Takes the terms and the work of one key. Lines of one node are joined until any term starts, or another node takes over. */
function workOutside(terms: readonly LoggedTerm[], work: readonly WorkLines[], leaseMs: number | undefined) {
  const [sureLease, possibleLease] = [1000 * (leaseMs ?? shortestLeaseMs), 1000 * (leaseMs ?? longestLeaseMs)];
  const [joined, alternations]: [LoggedTerm[], Alternation[]] = [[], []];
  const latest = new Map<string, WorkLine>();
  /** The lines in a row of the node that worked last, and the alternation to which they returned. */
  let run: { first: WorkLine; last: WorkLine; alternation?: Alternation; quick?: boolean } | undefined;
  for (const [{ file, owner, key, times, lines }, at] of outsideOwnTerms(terms, work)) {
    const [time, line, own] = [times[at], lines[at], latest.get(owner)];
    const silence = time - (own?.time ?? -Infinity);
    const goesOn = own !== undefined && own === run!.last;
    const joins =
      own && (goesOn || silence <= possibleLease) && !(terms[lastBefore(terms, time + 1)]?.start > own.time);
    const term = joins ? own.term : { file, line, owner, key, token: null, start: time, lastSeen: time, call: 0 };
    if (!joins) joined.push(term);
    const current: WorkLine = { file, line, time, term };
    current.term.workLines = (current.term.workLines ?? 0) + 1;
    current.term.end = term.lastSeen = time;
    latest.set(owner, current);
    if (goesOn) run!.last = current;
    else if (!own || silence > possibleLease) run = { first: current, last: current };
    else {
      const { first, last, quick: wasQuick } = run!;
      const quick = silence <= sureLease;
      const alternation = run!.alternation ?? {
        from: first.time,
        to: 0,
        returns: 0,
        repeated: false,
        lines: [own, first],
      };
      if (alternation.returns++ === 0) alternations.push(alternation);
      if (alternation.lines.length < 4) alternation.lines.push(current);
      alternation.to = last.time;
      if (quick && wasQuick) alternation.repeated = true;
      run = { first: current, last: current, alternation, quick };
    }
  }
  const isTelling = ({ returns, lines }: Alternation) => returns > 1 || lines[2].time - lines[0].time <= sureLease;
  return { joined, alternations: alternations.filter(isTelling) };
}

/** Adds the work that nodes did outside their terms to those terms, and lengthens the open ones in which they worked. */
export function withWork(terms: LoggedTerm[], work: readonly WorkLines[], leaseMs: number | undefined): TermsAndWork {
  if (work.length === 0) return { terms, alternations: [], leaseMs };
  const keys = new Map<string | null, { terms: LoggedTerm[]; work: WorkLines[] }>();
  for (const one of work) slot(keys, one.key, () => ({ terms: [], work: [] })).work.push(one);
  for (const term of terms) keys.get(term.key)?.terms.push(term);
  const found = [...keys.values()].map((ofKey) => workOutside(ofKey.terms, ofKey.work, leaseMs));
  return {
    terms: terms.concat(found.flatMap(({ joined }) => joined)).sort(byStart),
    alternations: found.flatMap(({ alternations }) => alternations),
    leaseMs,
  };
}
