import type { Zone } from 'luxon';
import { duration } from '../../../history/duration.ts';
import { shown } from '../../../history/values.ts';
import type { JudgeResult, StoryLine } from '../../../judgement.ts';
import { slot } from '../../../slot.ts';
import { Ledger, type ViolationText } from '../../ledger.ts';
import { measuredTimings } from '../../measured-timing.ts';
import { keepLongest } from '../../overlaps.ts';
import { compareTokens, parseToken } from '../../ownership/grants/token.ts';
import { withEnds, type BoundedTerm, type OpenTermMeaning } from './ends.ts';
import { placeOf, type LoggedTerm } from './terms.ts';
import { dateOf } from './times.ts';

export interface LogRules {
  /** How far the hosts' clocks may disagree. */
  skewMs: number;
  /** Without it, a term with no end that is followed by another node's is inconclusive. */
  openTerms?: OpenTermMeaning;
  /** The zone in which to print dates. By default UTC. */
  zone?: Zone;
}

/** What the judge made of one key, for a picture. */
export interface JudgedLogKey {
  terms: BoundedTerm[];
  /** Those that break `one-leader`. */
  overlaps: [earlier: BoundedTerm, later: BoundedTerm][];
  /** Each gap lies between the end of a term and the start of another. */
  gaps: [before: BoundedTerm, after: LoggedTerm][];
}

export interface JudgedLog {
  result: JudgeResult;
  keys: JudgedLogKey[];
}

const keyName = ({ key }: LoggedTerm) => (key === null ? '' : ` ${shown(key)}`);
const length = (microseconds: number) => duration(microseconds * 1000);

class LogJudge {
  readonly keys: JudgedLogKey[] = [];
  readonly #ledger = new Ledger({ 'one-leader': 'no key had two different leaders' });
  /** Nanoseconds. */
  readonly #samples = { gap: [] as number[], overlap: [] as number[] };
  #longestGap: { before: BoundedTerm; after: LoggedTerm; microseconds: number } | undefined;
  #doubt: string | undefined;
  #doubts = 0;

  constructor(private readonly rules: LogRules) {}

  /** Takes the terms of one key, in the order of their starts. */
  judgeKey(terms: readonly LoggedTerm[]): void {
    let longest: readonly BoundedTerm[] = [];
    // Until this time, a node that logged no end may have led on.
    let doubtfulUntil = -Infinity;
    const bounded = withEnds(terms, this.rules.openTerms);
    this.keys.push({ terms: bounded, overlaps: [], gaps: [] });
    for (const later of bounded) {
      const { term, followedBy } = later;
      const rival = longest.find(({ owner }) => owner !== later.owner);
      if (rival) this.#ledger.exercised('one-leader');
      if (term.startUnknown) {
        if (rival && rival.term.start < term.start) this.#noteUnknownStart(term, rival.term);
      } else if (rival && this.#isTooCoarse(rival, term)) this.#noteCoarseTimes(rival, term);
      else if (rival && rival.until > term.start) this.#judgeOverlap(rival, later);
      else if (longest.length > 0 && doubtfulUntil <= longest[0].until) this.#noteGap(longest[0], term);
      doubtfulUntil = Math.max(doubtfulUntil, later.doubtfulUntil ?? -Infinity);
      const own = longest.find(({ owner }) => owner === later.owner);
      if (own && this.#areTwoAtOnce(own.term, term)) this.#noteNamesake(own.term, term);
      if (term.namesake) this.#noteNamesake(term.namesake, term);
      if (followedBy && !this.rules.openTerms) this.#noteOpenTerm(term, followedBy);
      longest = keepLongest(longest, later, ({ until }) => until);
    }
    this.#noteFallingToken(terms);
    const onlyStarts = terms.every(({ start, end, lastSeen }) => end === undefined && lastSeen === start);
    if (onlyStarts && this.rules.openTerms === 'crashed' && bounded.some(({ followedBy }) => followedBy)) {
      this.#noteDoubt(
        () =>
          `the log has no end and no renewal of a term${terms[0].key === null ? '' : ' on'}${keyName(terms[0])}, so it cannot show an overlap`,
      );
    }
  }

  result(): JudgeResult {
    if (this.#doubt) {
      const more =
        this.#doubts > 1
          ? ` (and ${this.#doubts - 1} more ${this.#doubts === 2 ? 'place is' : 'places are'} in doubt)`
          : '';
      this.#ledger.unproven('one-leader', 'inconclusive', this.#doubt + more);
    }
    if (this.#longestGap) {
      const { before, after, microseconds } = this.#longestGap;
      const { gap } = this.#samples;
      const others = `That is the longest of ${gap.length} gaps, which add up to ${duration(gap.reduce((a, b) => a + b))}.`;
      this.#ledger.found('leaderless-gap', after.key, () => ({
        explanation:
          `Nobody led${keyName(after)} for ${length(microseconds)} from ${this.#date(before.until)}, between ` +
          `${before.owner} and ${after.owner}.${gap.length > 1 ? ` ${others}` : ''}`,
        operations: [before.term.call, after.call],
      }));
    }
    return { ...this.#ledger.result(), timings: measuredTimings(this.#samples) };
  }

  #date(microseconds: number): string {
    return dateOf(microseconds * 1000, this.rules.zone);
  }

  /** Only the first doubt is put into words. */
  #noteDoubt(describe: () => string): void {
    this.#doubt ??= describe();
    this.#doubts++;
  }

  #judgeOverlap(earlier: BoundedTerm, later: BoundedTerm): void {
    const { start } = later.term;
    const overlap = Math.min(earlier.until, later.until) - start;
    // A node that logged no end did lead at its start, so what counts is how deep that lies in the other's term.
    const depth = later.followedBy ? Math.min(earlier.until - start, later.until - earlier.term.start) : overlap;
    if (depth === 0 && start === earlier.term.start) return;
    if (overlap < Infinity && !later.followedBy) this.#samples.overlap.push(overlap * 1000);
    if (depth > this.rules.skewMs * 1000) {
      this.keys.at(-1)!.overlaps.push([earlier, later]);
      this.#ledger.broken('one-leader', 'two-leaders', later.term.key, start * 1000, () =>
        this.#describeOverlap(earlier, later, overlap),
      );
      return;
    }
    this.#noteDoubt(
      () =>
        `${earlier.owner} and ${later.owner} both led${keyName(later.term)} for ${length(depth)} at ${this.#date(start)} ` +
        `(${placeOf(earlier.term)} and ${placeOf(later.term)}), which clocks that disagree by up to ${this.rules.skewMs} ms ` +
        'could explain; if yours agree better, lower --skew',
    );
  }

  #describeOverlap(earlier: BoundedTerm, later: BoundedTerm, overlap: number): ViolationText {
    const story = [earlier, later].flatMap(({ term }): StoryLine[] => {
      const { owner, start, end, token, call } = term;
      const at = (time: number, text: string) => ({ time: time * 1000, who: owner, text, operation: call });
      const gained = `became the leader${token === null ? '' : `, with token ${token}`} (${placeOf(term)})`;
      return end === undefined
        ? [at(start, `${gained}, and logged no end`)]
        : [at(start, gained), at(end, 'stopped leading')];
    });
    const { skewMs } = this.rules;
    const measured = overlap < Infinity && !later.followedBy;
    const assumed = earlier.term.end === undefined && !earlier.followedBy;
    return {
      headline: `two nodes led${keyName(later.term)} ${measured ? `for ${length(overlap)}` : 'at once'}`,
      explanation:
        `${later.owner} became the leader at ${this.#date(later.term.start)}, while ${earlier.owner} ` +
        (assumed
          ? 'had logged no end, and --open-terms says that it led on.'
          : `led until ${this.#date(earlier.until)}.`) +
        (skewMs > 0 ? ` Clocks that disagree by up to ${skewMs} ms cannot explain that.` : '') +
        ' A log does not show the cause: ' +
        `look for a pause of ${earlier.owner}, or a fault of its link or of the store, just before.`,
      story: story.sort((a, b) => a.time! - b.time!),
    };
  }

  /** Whether the digits that the log leaves out could hide an overlap of more than the skew, or make one up. */
  #isTooCoarse({ term, until }: BoundedTerm, later: LoggedTerm): boolean {
    const step = Math.max(term.file.resolution, later.file.resolution);
    const gap = later.start - until;
    return gap > -step && step - Math.max(0, gap) > Math.max(this.rules.skewMs, 1) * 1000;
  }

  #noteCoarseTimes({ term }: BoundedTerm, later: LoggedTerm): void {
    this.#noteDoubt(
      () =>
        `times in steps of ${length(Math.max(term.file.resolution, later.file.resolution))} cannot show whether ` +
        `${term.owner} had stopped when ${later.owner} became the leader (${placeOf(term)} and ${placeOf(later)}); ` +
        'export finer times, or raise --skew to the overlap that you can accept',
    );
  }

  /** Rows of one node with one start or one token tell of one term, as do its renewals. */
  #areTwoAtOnce(earlier: LoggedTerm, later: LoggedTerm): boolean {
    if (earlier.start === later.start || later.file.ofRenewals) return false;
    if (later.token !== null && later.token === earlier.token) return false;
    return earlier.end !== undefined && earlier.end - later.start > this.rules.skewMs * 1000;
  }

  #noteNamesake(earlier: Pick<LoggedTerm, 'file' | 'line'>, later: LoggedTerm): void {
    this.#noteDoubt(
      () =>
        `${later.owner} seems to have had two terms at once (${placeOf(earlier)} and ${placeOf(later)}), so two ` +
        'processes may share that name; give --columns who=NAME for each column that tells them apart, or ' +
        'renew=NAME for the column or the event that stands for a renewal',
    );
  }

  /** After a term with no end, nobody knows when the gap began. */
  #noteGap(before: BoundedTerm, after: LoggedTerm): void {
    const microseconds = after.start - before.until;
    if (microseconds <= 0 || before.followedBy) return;
    this.keys.at(-1)!.gaps.push([before, after]);
    this.#samples.gap.push(microseconds * 1000);
    if (microseconds > (this.#longestGap?.microseconds ?? 0)) this.#longestGap = { before, after, microseconds };
  }

  #noteOpenTerm(term: LoggedTerm, next: LoggedTerm): void {
    this.#noteDoubt(
      () =>
        `${term.owner} logged no end to the term on ${placeOf(term)}, and ${next.owner} became the leader at ` +
        `${this.#date(next.start)}; say whether ${term.owner} had crashed or led on, with --open-terms crashed or leading`,
    );
  }

  #noteUnknownStart(term: LoggedTerm, rival: LoggedTerm): void {
    this.#noteDoubt(
      () =>
        `${term.owner} stopped leading at ${this.#date(term.start)} (${placeOf(term)}), after ${rival.owner} had become ` +
        `the leader, and the log does not say when ${term.owner} began; add that event, or remove the line if it never led`,
    );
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
            `${this.#date(term.start)} (${placeOf(term)}). Fencing needs tokens that rise.`,
          operations: [earlier.call, term.call],
        }));
      }
      previous = { term, token };
    }
  }
}

/** Judges `one-leader` on terms in the order of their starts, and measures the gaps without a leader. */
export function judgeTerms(terms: readonly LoggedTerm[], rules: LogRules): JudgedLog {
  const byKey = new Map<string | null, LoggedTerm[]>();
  for (const term of terms) slot(byKey, term.key, () => []).push(term);
  const judge = new LogJudge(rules);
  for (const ofKey of byKey.values()) judge.judgeKey(ofKey);
  return { result: judge.result(), keys: judge.keys };
}
