import type { Zone } from 'luxon';
import { count } from '../../../history/counting.ts';
import { duration } from '../../../history/duration.ts';
import type { JudgeResult } from '../../../judgement.ts';
import { slot } from '../../../slot.ts';
import { Ledger, type ViolationText } from '../../ledger.ts';
import { measuredTimings } from '../../measured-timing.ts';
import { compareTokens, parseToken } from '../../ownership/grants/token.ts';
import { anomalyOf } from '../holders/coexist.ts';
import { withEnds, type BoundedTerm, type OpenTermMeaning } from './ends.ts';
import { Rivals } from './rivals.ts';
import { placeOf, type LoggedTerm } from './terms.ts';
import { keyName, length, LogWording } from './wording.ts';
import type { Alternation, TermsAndWork } from './work.ts';

export interface LogRules {
  /** How far the hosts' clocks may disagree. */
  skewMs: number;
  /** Without it, a term with no end that is followed by another node's is inconclusive. */
  openTerms?: OpenTermMeaning;
  /** How many nodes may hold a key at once. By default one. */
  permits?: number;
  /** The zone in which to print dates. By default UTC. */
  zone?: Zone;
}

/** A time in which nodes held a key that may not hold it together. It has no end if none of them logged one. */
export interface LogOverlap {
  from: number;
  to: number;
  /** In the order of their starts. */
  terms: LoggedTerm[];
  anomaly: string;
  describe: () => ViolationText;
}

/** What the judge made of one key, for a picture. */
export interface JudgedLogKey {
  terms: BoundedTerm[];
  overlaps: LogOverlap[];
  /** Each gap lies between the end of a term and the start of another. */
  gaps: [before: BoundedTerm, after: LoggedTerm][];
}

export interface JudgedLog {
  result: JudgeResult;
  keys: JudgedLogKey[];
  /** The last time that the log tells of. */
  end: number;
}

const stepOf = (terms: readonly LoggedTerm[]): number =>
  Math.max(...terms.map(({ file, endResolution = 0 }) => Math.max(file.resolution, endResolution)));

class LogJudge {
  readonly keys: JudgedLogKey[] = [];
  readonly #guarantee: 'one-leader' | 'holder-limit';
  readonly #ledger: Ledger<string>;
  readonly #words: LogWording;
  readonly #permits: number;
  readonly #skew: number;
  /** Nanoseconds. */
  readonly #samples = { gap: [] as number[], overlap: [] as number[] };
  #longestGap: { before: BoundedTerm; after: LoggedTerm; microseconds: number } | undefined;
  #doubt: string | undefined;
  #doubts = 0;

  constructor(
    private readonly rules: LogRules,
    hasModes: boolean,
  ) {
    const { permits = 1, skewMs, zone } = rules;
    const isShared = hasModes || permits > 1;
    this.#guarantee = isShared ? 'holder-limit' : 'one-leader';
    const lacking = hasModes
      ? 'a writer and another holder'
      : isShared
        ? 'more holders than permits'
        : 'two different leaders';
    this.#ledger = new Ledger({ [this.#guarantee]: `no key had ${lacking}` });
    this.#words = new LogWording(skewMs, zone, isShared ? permits : undefined);
    [this.#permits, this.#skew] = [permits, skewMs * 1000];
  }

  /** Takes the terms of one key, in the order of their starts. */
  judgeKey(terms: readonly LoggedTerm[], alternations: readonly Alternation[], isLeaseKnown: boolean): void {
    const bounded = withEnds(terms, this.rules.openTerms);
    this.keys.push({ terms: bounded, overlaps: [], gaps: [] });
    this.#judgeTerms(bounded);
    this.#judgeOpenTerms(bounded);
    if (this.#guarantee === 'one-leader') {
      this.#judgeHandoversOfWork(bounded);
      for (const alternation of alternations) this.#judgeAlternation(alternation, isLeaseKnown);
    }
    this.#noteFallingToken(terms);
  }

  /** Only the first doubt is put into words. */
  noteDoubt(describe: () => string): void {
    this.#doubt ??= describe();
    this.#doubts++;
  }

  /** `end` is the last time that the log tells of. */
  result(end: number): JudgeResult {
    const overlaps = this.keys.flatMap((ofKey) => ofKey.overlaps);
    const lengthOf = ({ from, to }: LogOverlap) => Math.min(to - from, Number.MAX_VALUE);
    for (const { from, to, terms, anomaly, describe } of overlaps.sort((a, b) => lengthOf(b) - lengthOf(a))) {
      const overlap = { ms: (Math.min(to, end) - from) / 1000, bounded: to < Infinity };
      this.#ledger.broken(this.#guarantee, anomaly, terms[0].key, from * 1000, () => ({ ...describe(), overlap }));
    }
    if (this.#doubt) {
      const more =
        this.#doubts > 1
          ? ` (and ${this.#doubts - 1} more ${this.#doubts === 2 ? 'place is' : 'places are'} in doubt)`
          : '';
      this.#ledger.unproven(this.#guarantee, 'inconclusive', this.#doubt + more);
    }
    if (this.#longestGap) {
      const { before, after, microseconds } = this.#longestGap;
      const { gap } = this.#samples;
      const others = `That is the longest of ${gap.length} gaps, which add up to ${duration(gap.reduce((a, b) => a + b))}.`;
      this.#ledger.found('leaderless-gap', after.key, () => ({
        explanation:
          `Nobody led${keyName(after)} for ${length(microseconds)} from ${this.#words.date(before.until)}, between ` +
          `${before.owner} and ${after.owner}.${gap.length > 1 ? ` ${others}` : ''}`,
        operations: [before.term.call, after.call],
      }));
    }
    const keys = this.keys.filter((ofKey) => ofKey.overlaps.length > 0).length;
    const total = `The log has ${count(overlaps.length, 'overlap')}${keys > 1 ? `, on ${count(keys, 'key')}` : ''}. The longest come first.`;
    return {
      ...this.#ledger.result(),
      ...(overlaps.length > 1 && { remarks: [total] }),
      timings: measuredTimings(this.#samples),
    };
  }

  #judgeTerms(bounded: readonly BoundedTerm[]): void {
    const earlier = new Rivals(this.#permits, ({ until }) => until);
    const winners = new Set<string>();
    // Until this time, a node that logged no end may have led on.
    let doubtfulUntil = -Infinity;
    for (const later of bounded) {
      const { term, owner } = later;
      const rivals = earlier.of(later);
      const rival = rivals.at(-1);
      if (rival) this.#ledger.exercised(this.#guarantee);
      if (term.startUnknown) {
        if (rival && rival.term.start < term.start) this.noteDoubt(() => this.#words.unknownStart(term, rival.term));
      } else if (rival && this.#isTooCoarse(rival, term)) this.#noteCoarseTimes(rival.term, term);
      else if (rival && rival.until > term.start) {
        if (term.workLines) this.#judgeWork(rivals, later, winners.has(owner));
        else this.#judgeOverlap(rivals, later);
      } else if (!term.workLines && doubtfulUntil <= earlier.longest[0]?.until) this.#noteGap(earlier.longest[0], term);
      if (term.workLines) continue;

      doubtfulUntil = Math.max(doubtfulUntil, later.doubtfulUntil ?? -Infinity);
      const own = earlier.longest.find((other) => other.owner === owner);
      const namesake = own && this.#areTwoAtOnce(own.term, term) ? own.term : term.namesake;
      if (namesake) this.noteDoubt(() => this.#words.namesake(namesake, term));
      winners.add(owner);
      earlier.add(later);
    }
  }

  /** A term without an end is in doubt if it would break the guarantee by having gone on. */
  #judgeOpenTerms(bounded: readonly BoundedTerm[]): void {
    if (!bounded.some(({ followedBy }) => followedBy)) return;
    const [{ term: first }] = bounded;
    const onlyStarts = bounded.every(({ term: { start, end, lastSeen } }) => end === undefined && lastSeen === start);
    if (onlyStarts && this.rules.openTerms === 'crashed') {
      const key = first.key === null ? '' : ` on${keyName(first)}`;
      this.noteDoubt(() => `the log has no end and no renewal of a term${key}, so it cannot show an overlap`);
    }
    const latestEnd = ({ doubtfulUntil, until }: BoundedTerm) => doubtfulUntil ?? until;
    const [earlier, noted] = [new Rivals(this.#permits, latestEnd), new Set<BoundedTerm>()];
    for (const later of bounded) {
      if (later.term.startUnknown) continue;
      const rivals = earlier.of(later);
      const open = rivals.find(({ doubtfulUntil }) => doubtfulUntil !== undefined);
      if (open && !noted.has(open) && latestEnd(rivals.at(-1)!) > later.term.start) {
        noted.add(open);
        this.noteDoubt(() => this.#words.openTerm(open.term, later.term));
      }
      if (!later.term.workLines) earlier.add(later);
    }
  }

  /**
   * Work after the last sign of a term without an end may mean that its node has crashed and that the worker's win is
   * missing from the log. That is ruled out only if the term's node never starts again and the worker logs its wins.
   */
  #judgeWork(rivals: readonly BoundedTerm[], work: BoundedTerm, logsWins: boolean): void {
    const { openTerms } = this.rules;
    const unsure = rivals.find(
      ({ term, until }) => term.lastSeen <= work.term.start && !(logsWins && until === Infinity && !term.winUnlogged),
    );
    if (!unsure || openTerms === 'leading') this.#judgeOverlap(rivals, work);
    else if (!openTerms) this.noteDoubt(() => this.#words.openTerm(unsure.term, work.term));
  }

  #judgeOverlap(rivals: readonly BoundedTerm[], later: BoundedTerm): void {
    const [{ term }, { until }] = [later, rivals.at(-1)!];
    const terms = [...rivals.map((rival) => rival.term).sort((a, b) => a.start - b.start), term];
    const [from, to, lastStart] = [term.start, Math.min(until, later.until), terms.at(-2)!.start];
    // Work, and a win that no end follows, prove only moments. What counts is how deep those lie in the others' terms.
    const depth = later.followedBy || term.workLines ? Math.min(until - from, later.until - lastStart) : to - from;
    if (depth === 0 && from === lastStart && !term.workLines) return;
    const lasted = to < Infinity && !later.followedBy && term.workLines !== 1 ? to - from : undefined;
    if (lasted !== undefined) this.#samples.overlap.push(lasted * 1000);
    if (depth <= this.#skew) return this.noteDoubt(() => this.#words.withinSkew(rivals, later, depth));
    if (term.workLines && depth < stepOf(terms)) return this.#noteCoarseTimes(term, terms.at(-2)!);
    const anomaly = this.#guarantee === 'one-leader' ? 'two-leaders' : anomalyOf(terms);
    const describe = () => this.#words.overlap(rivals, later, lasted);
    this.keys.at(-1)!.overlaps.push({ from, to, terms, anomaly, describe });
  }

  /** Work that another node's work or term follows is a handover, and so a test. */
  #judgeHandoversOfWork(bounded: readonly BoundedTerm[]): void {
    const workers = new Rivals(1, ({ until }) => until);
    for (const later of bounded) {
      const [worker] = workers.of(later);
      if (worker && !later.term.startUnknown) {
        this.#ledger.exercised(this.#guarantee);
        if (this.#isTooCoarse(worker, later.term)) this.#noteCoarseTimes(worker.term, later.term);
      }
      if (later.term.workLines) workers.add(later);
    }
  }

  #judgeAlternation(alternation: Alternation, isLeaseKnown: boolean): void {
    const { from, to, repeated, lines } = alternation;
    const terms = [lines[0].term, lines[1].term];
    const step = stepOf(terms);
    if (!repeated || to - from <= this.#skew || to - from < step)
      return this.noteDoubt(() => this.#words.doubtfulAlternation(alternation, step, isLeaseKnown));
    this.#samples.overlap.push((to - from) * 1000);
    const describe = () => this.#words.alternation(alternation);
    this.keys.at(-1)!.overlaps.push({ from, to, terms, anomaly: 'two-leaders', describe });
  }

  /** Whether the digits that the log leaves out could hide an overlap of more than the skew, or make one up. */
  #isTooCoarse({ term, until }: BoundedTerm, later: LoggedTerm): boolean {
    const step = Math.max(term.endResolution ?? term.file.resolution, later.file.resolution);
    const gap = later.start - until;
    return gap > -step && step - Math.max(0, gap) > Math.max(this.#skew, 1000);
  }

  #noteCoarseTimes(earlier: LoggedTerm, later: LoggedTerm): void {
    this.noteDoubt(() => this.#words.coarseTimes(earlier, later, stepOf([earlier, later])));
  }

  /** Rows of one node with one start or one token tell of one term, as do its renewals. A node may read beside itself. */
  #areTwoAtOnce(earlier: LoggedTerm, later: LoggedTerm): boolean {
    if (earlier.start === later.start || later.file.ofRenewals) return false;
    if (later.token !== null && later.token === earlier.token) return false;
    if (earlier.mode === 'read' || later.mode === 'read') return false;
    return earlier.end !== undefined && earlier.end - later.start > this.#skew;
  }

  /** After a term with no end, nobody knows when the gap began. */
  #noteGap(before: BoundedTerm, after: LoggedTerm): void {
    const microseconds = after.start - before.until;
    // Nobody need hold a shared lock.
    if (microseconds <= 0 || before.term.end === undefined || this.#guarantee !== 'one-leader') return;
    this.keys.at(-1)!.gaps.push([before, after]);
    this.#samples.gap.push(microseconds * 1000);
    if (microseconds > (this.#longestGap?.microseconds ?? 0)) this.#longestGap = { before, after, microseconds };
  }

  #noteFallingToken(terms: readonly LoggedTerm[]): void {
    let previous: { term: LoggedTerm; token: readonly bigint[] } | undefined;
    for (const term of terms) {
      const token = term.token === null || term.startUnknown ? undefined : parseToken(term.token);
      if (!token) continue;
      if (previous?.token.length === token.length && compareTokens(token, previous.token) < 0) {
        const earlier = previous.term;
        this.#ledger.found('falling-token', term.key, () => ({
          explanation:
            `The token fell from ${earlier.token} to ${term.token} when ${term.owner} became the leader at ` +
            `${this.#words.date(term.start)} (${placeOf(term)}). Fencing needs tokens that rise.`,
          operations: [earlier.call, term.call],
        }));
      }
      previous = { term, token };
    }
  }
}

/**
 * Judges `one-leader`, or `holder-limit` if the lock is a shared one, and measures the gaps without a leader. With any
 * of `doubts`, the guarantee cannot hold.
 */
export function judgeTerms(
  { terms, alternations, leaseMs }: TermsAndWork,
  rules: LogRules,
  doubts: readonly string[],
): JudgedLog {
  const hasModes = terms.some(({ mode }) => mode);
  if (hasModes && (rules.permits ?? 1) > 1)
    throw new Error(
      '--permits is for a semaphore, but this log has modes; leave it out, or give --columns ignore=mode',
    );
  const byKey = new Map<string | null, { terms: LoggedTerm[]; alternations: Alternation[] }>();
  for (const term of terms) slot(byKey, term.key, () => ({ terms: [], alternations: [] })).terms.push(term);
  for (const alternation of alternations) byKey.get(alternation.lines[0].term.key)!.alternations.push(alternation);
  const judge = new LogJudge(rules, hasModes);
  for (const doubt of doubts) judge.noteDoubt(() => doubt);
  for (const ofKey of byKey.values()) judge.judgeKey(ofKey.terms, ofKey.alternations, leaseMs !== undefined);
  const end = terms.reduce((last, { lastSeen }) => Math.max(last, lastSeen), -Infinity);
  return { result: judge.result(end), keys: judge.keys, end };
}
