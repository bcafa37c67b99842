import type { Zone } from 'luxon';
import { count } from '../../../history/counting.ts';
import { duration } from '../../../history/duration.ts';
import { shown } from '../../../history/values.ts';
import type { StoryLine } from '../../../judgement.ts';
import type { ViolationText } from '../../ledger.ts';
import type { BoundedTerm } from './ends.ts';
import { placeOf, type LoggedTerm, type LogPlace } from './terms.ts';
import { dateOf } from './times.ts';
import { shortestLeaseMs, type Alternation } from './work.ts';

export const keyName = ({ key }: LoggedTerm): string => (key === null ? '' : ` ${shown(key)}`);
export const length = (microseconds: number): string => duration(microseconds * 1000);

const listed = (names: readonly string[]): string =>
  names.length > 1 ? `${names.slice(0, -1).join(', ')} and ${names.at(-1)}` : names[0];

/** Puts what the judge of a log finds into words. Times are microseconds since 1970. */
export class LogWording {
  /** `permits` is undefined for a plain lock. */
  constructor(
    private readonly skewMs: number,
    private readonly zone: Zone | undefined,
    private readonly permits: number | undefined,
  ) {}

  date(time: number): string {
    return dateOf(time * 1000, this.zone);
  }

  /** `lasted` is undefined if the log does not show how long the overlap was. */
  overlap(rivals: readonly BoundedTerm[], later: BoundedTerm, lasted: number | undefined): ViolationText {
    const [earlier, { term }] = [rivals.at(-1)!, later];
    const isPlain = this.permits === undefined;
    const led = isPlain ? 'led' : earlier.term.mode ? `held it to ${earlier.term.mode}` : 'held it';
    const others = listed(rivals.map(({ owner }) => owner));
    const whose = rivals.length > 1 ? earlier.owner : 'it';
    const meanwhile =
      earlier.term.end !== undefined || earlier.followedBy
        ? `${led} until ${this.date(earlier.until)}`
        : term.workLines
          ? `${led}, and ${whose} had logged no end`
          : `${rivals.length > 1 ? `${led}. ${whose} ` : ''}had logged no end, and --open-terms says that it led on`;
    const cause = term.workLines
      ? `${later.owner} had no term then, so look for work that goes on after a loss.`
      : `A log does not show the cause: look for a pause of ${earlier.owner}, or a fault of its link or of the store, just before.`;
    return {
      headline: `${this.#holders([...rivals, later])} ${lasted ? `for ${length(lasted)}` : 'at once'}`,
      explanation: `${later.owner} ${this.#began(term)} at ${this.date(term.start)}, while ${others} ${meanwhile}.${this.#beyondSkew()} ${cause}`,
      story: [...rivals, later].flatMap((one) => this.#storyOf(one.term)).sort((a, b) => a.time! - b.time!),
    };
  }

  alternation({ from, to, returns, lines }: Alternation): ViolationText {
    const [{ term }, other] = lines;
    return {
      headline: `two nodes led${keyName(term)} for ${length(to - from)}`,
      explanation:
        `${term.owner} and ${other.term.owner} worked in turn from ${this.date(from)} to ${this.date(to)}. ` +
        `${count(returns, 'time')}, a node worked again within a lease, after another had.${this.#beyondSkew()}`,
      story: lines.map((line) => ({
        time: line.time * 1000,
        who: line.term.owner,
        text: `worked (${placeOf(line)})`,
        operation: line.term.call,
      })),
    };
  }

  withinSkew(rivals: readonly BoundedTerm[], { term }: BoundedTerm, depth: number): string {
    const earlier = rivals.at(-1)!.term;
    const both = this.permits === undefined ? 'both led' : 'held';
    return (
      `${listed([...rivals, term].map(({ owner }) => owner))} ${both}${keyName(term) || (this.permits ? ' the lock' : '')} for ${length(depth)} at ` +
      `${this.date(term.start)} (${placeOf(earlier)} and ${placeOf(term)}), ${this.#skewExplains()}`
    );
  }

  doubtfulAlternation({ from, returns, repeated, lines }: Alternation, step: number, isLeaseKnown: boolean): string {
    const [first, other] = lines;
    const seen = `${first.term.owner} and ${other.term.owner} worked in turn at ${this.date(from)} (${placeOf(other)} and ${placeOf(lines[2])})`;
    if (repeated && step > this.skewMs * 1000) return `${seen}, which times in steps of ${length(step)} could explain`;
    if (repeated) return `${seen}, ${this.#skewExplains()}`;
    if (returns === 1 || isLeaseKnown)
      return `${seen}, but only once, which a line that was printed late could explain`;
    return `${seen}, but more than ${length(shortestLeaseMs * 1000)} apart, so the lead may have moved; give the lease as ttl-ms with --program`;
  }

  coarseTimes(earlier: LoggedTerm, later: LoggedTerm, step: number): string {
    return (
      `times in steps of ${length(step)} cannot show whether ${earlier.owner} had stopped when ${later.owner} ` +
      `${this.#began(later)} (${placeOf(earlier)} and ${placeOf(later)}); export finer times, or raise --skew to the ` +
      'overlap that you can accept'
    );
  }

  namesake(earlier: LogPlace, later: LoggedTerm): string {
    return (
      `${later.owner} seems to have had two terms at once (${placeOf(earlier)} and ${placeOf(later)}), so two ` +
      'processes may share that name; give --columns who=NAME for each column or field that tells them apart, or ' +
      'renew=NAME for the column or the event that stands for a renewal'
    );
  }

  openTerm(term: LoggedTerm, next: LoggedTerm): string {
    return (
      `${term.owner} logged no end to the term on ${placeOf(term)}, and ${next.owner} ${this.#began(next)} at ` +
      `${this.date(next.start)}; say whether ${term.owner} had crashed or led on, with --open-terms crashed or leading`
    );
  }

  unknownStart(term: LoggedTerm, rival: LoggedTerm): string {
    return (
      `${term.owner} stopped leading at ${this.date(term.start)} (${placeOf(term)}), after ${rival.owner} had become ` +
      `the leader, and the log does not say when ${term.owner} began; add that event, or remove the line if it never led`
    );
  }

  #holders(all: readonly BoundedTerm[]): string {
    const [{ term }, second] = all;
    const key = keyName(term) || ' the lock';
    if (this.permits === undefined) return `two nodes led${keyName(term)}`;
    if (!term.mode) return `${all.length} nodes held${key}, which has ${count(this.permits, 'permit')},`;
    return `${term.mode === second.term.mode ? 'two writers' : 'a writer and a reader'} held${key}`;
  }

  #began({ workLines, mode }: LoggedTerm): string {
    if (workLines) return 'worked';
    return this.permits === undefined ? 'became the leader' : mode ? `took the lock to ${mode}` : 'took a permit';
  }

  #storyOf(term: LoggedTerm): StoryLine[] {
    const { owner, start, end, token, workLines, call } = term;
    const at = (time: number, text: string) => ({ time: time * 1000, who: owner, text, operation: call });
    const began = `${this.#began(term)}${token === null ? '' : `, with token ${token}`} (${placeOf(term)})`;
    if (end === undefined) return [at(start, `${began}, and logged no end`)];
    if (workLines === 1) return [at(start, began)];
    const ended = this.permits === undefined ? 'stopped leading' : 'let go of it';
    return [at(start, began), at(end, workLines ? `worked, in the last of ${count(workLines, 'line')}` : ended)];
  }

  #beyondSkew(): string {
    return this.skewMs > 0 ? ` Clocks that disagree by up to ${this.skewMs} ms cannot explain that.` : '';
  }

  #skewExplains(): string {
    return `which clocks that disagree by up to ${this.skewMs} ms could explain; if yours agree better, lower --skew`;
  }
}
