import { duration } from '../../../history/duration.ts';
import { clientName } from '../../../history/client-name.ts';
import type { Operation } from '../../../history/history.ts';
import { never, none } from '../../register/columns.ts';
import type { RegisterEffects } from '../../register/effects.ts';
import { valueText } from './wording.ts';
import { named, sentence, type Account, type Wording } from '../story.ts';

type Test = (op: number) => boolean;

/**
 * The anomalies of a register that have names. Each account is a proof on its own: it is given only where the history
 * bears out every sentence of it. Operations and values are their numbers in `effects`.
 */
export class Anomalies {
  private readonly isRead: boolean;
  /** The return of the operation whose answer is to be explained. */
  private readonly until: number;

  /** `reader`: that operation, where it is not the culprit itself but saw what the culprit wrote. */
  constructor(
    private readonly effects: RegisterEffects,
    private readonly culprit: number,
    private readonly subject: string,
    private readonly wording: Wording,
    private readonly reader = culprit,
  ) {
    this.isRead = effects.intended[culprit] === none;
    this.until = effects.ret[reader];
  }

  account(): Account | undefined {
    const { effects, culprit } = this;
    const [needs, refuses] = [effects.needs(culprit), effects.refuses(culprit)];
    if (refuses !== none) return this.falseMismatch(refuses);
    if (needs === none) return undefined;
    return this.timesWritten(needs) > 0 ? this.unavailable(needs) : this.unwritten(needs);
  }

  /** Its return, if it is known to have taken effect by then. Otherwise `never`. */
  private ended(op: number): number {
    return this.effects.ret[op] < this.until ? this.effects.ret[op] : never;
  }

  /** Of the other operations that were called by then and pass the test, the first with the highest rank. */
  private best(test: Test, rank: (op: number) => number): number | undefined {
    const count = this.effects.calledBefore(this.until);
    let best: number | undefined;
    for (let op = 0; op < count; op++) {
      if (test(op) && op !== this.culprit && op !== this.reader && (best === undefined || rank(op) > rank(best)))
        best = op;
    }
    return best;
  }

  private readonly first = (test: Test) => this.best(test, (op) => -op);
  private readonly last = (test: Test) => this.best(test, (op) => op);
  private readonly firstToEnd = (test: Test) => this.best(test, (op) => -this.ended(op));
  private readonly lastToEnd = (test: Test) => this.best(test, (op) => this.ended(op));

  /** How often the register may have got this value, the start included. */
  private timesWritten(value: number): number {
    const { effects, culprit, reader } = this;
    let times = effects.initial === value ? 1 : 0;
    for (let op = effects.calledBefore(this.until) - 1; op >= 0; op--) {
      if (effects.intended[op] === value && effects.writes(op) === value && op !== culprit && op !== reader) times++;
    }
    return times;
  }

  /** The culprit found a value that somebody wrote, but that cannot have been there. */
  private unavailable(needs: number): Account | undefined {
    const { effects, culprit } = this;
    const once = this.timesWritten(needs) === 1;
    const source = this.lastToEnd((op) => effects.writes(op) === needs);
    const rivalled = effects.writes(culprit) === none ? undefined : this.twoWinners(needs, source, once);
    const account = rivalled ?? this.outdated(needs, source, once);
    if (account !== undefined || !once || source === undefined || culprit !== this.reader) return account;

    // The value came from a CAS that had not answered yet, and the fault lies with that.
    const expected = effects.needs(source);
    if (expected === none || effects.intended[culprit] === expected) return undefined;
    const behind = new Anomalies(effects, source, this.subject, this.wording, culprit);
    const cause = behind.timesWritten(expected) > 0 ? behind.unavailable(expected) : undefined;
    return (
      cause && {
        ...cause,
        explanation: `${this.seen(needs)} Only one operation could have left that. ${cause.explanation}`,
        operations: [...cause.operations, this.operation(culprit)],
      }
    );
  }

  private operation(op: number): Operation {
    return this.effects.source.operationAt(op);
  }

  /** These operations, and then the culprit. */
  private shown(...ops: (number | undefined)[]): Operation[] {
    return [...ops, this.culprit].flatMap((op) => (op === undefined ? [] : this.operation(op)));
  }

  private named(op: number): string {
    return named(this.wording, this.operation(op));
  }

  private text(value: number): string {
    return valueText(this.effects.values.values[value - 1]);
  }

  /** `a read of "p0" returned 3`. */
  private clause(value: number): string {
    const text = this.text(value);
    return this.isRead
      ? `a read of ${this.subject} returned ${text}`
      : `a compare-and-set found ${text} in ${this.subject}`;
  }

  private seen(value: number): string {
    const found = this.isRead ? 'returned' : 'succeeded, so it found';
    return sentence(`${this.named(this.culprit)} ${found} ${this.text(value)}`);
  }

  private unwritten(value: number): Account {
    const { effects, culprit, subject, until } = this;
    const { call, intended } = effects;
    const writers: number[] = [];
    for (let op = -1; (op = intended.indexOf(value, op + 1)) >= 0;) writers.push(op);
    const account = (anomaly: string, which: string, why: string, ...others: (number | undefined)[]): Account => ({
      anomaly,
      headline: `${this.clause(value)}, ${which}`,
      explanation: `${this.seen(value)} But ${subject} did not start that way, and ${why}`,
      operations: this.shown(...others),
    });
    const failed = writers.filter((op) => call[op] < until && effects.failed(op));
    if (failed.length > 0) {
      const why =
        `nothing that could have made it so by then took effect: ${this.named(failed.at(-1)!)} was reported ` +
        'as failed. The store may have applied what it refused, or the client may have called an unknown outcome a failure.';
      return account('failed-write-read', 'the value of a write that failed', why, ...failed.slice(-3));
    }
    const later = writers.find((op) => call[op] > until && !effects.failed(op));
    const previous = this.lastToEnd((op) => effects.writes(op) !== none && this.ended(op) < call[culprit]);
    const hint = previous === undefined ? ' If the history starts with another value, say so with --initial.' : '';
    if (later === undefined) {
      return account('unwritten-value', 'which nobody wrote', `no other operation makes it so.${hint}`, previous);
    }
    const why = `nothing could make it so before ${this.named(later)}, which began only after that answer.`;
    return account('future-read', 'before anybody wrote that', why + hint, previous, later);
  }

  /** Why the value cannot have come back. */
  private provenance(value: number, source: number | undefined, once: boolean): string {
    const text = this.text(value);
    if (source === undefined) return `${this.subject} was ${text} at the start, and nothing had made it so again`;
    if (once) return `only ${this.named(source)} could have set ${this.subject} to ${text}`;
    return `everything that could have set ${this.subject} to ${text} was over when ${this.named(source)} ended`;
  }

  private twoWinners(value: number, source: number | undefined, once: boolean): Account | undefined {
    const { effects, culprit, subject } = this;
    const rival = this.first(
      (op) =>
        effects.needs(op) === value &&
        this.ended(op) < never &&
        effects.writes(op) !== none &&
        (once || this.ended(source!) < Math.min(effects.call[op], effects.call[culprit])),
    );
    if (rival === undefined) return undefined;
    const text = this.text(value);
    const isAbsent = effects.values.values[value - 1] === null;
    return {
      anomaly: 'two-cas-winners',
      headline: `two compare-and-sets both ${isAbsent ? 'created' : `replaced ${text} in`} ${subject}`,
      explanation:
        `${sentence(`${this.named(rival)} succeeded, and so did ${this.named(culprit)}`)} ` +
        `Each must have found ${text}, but whichever came first changed that, so the other had to be refused: ` +
        `${this.provenance(value, source, once)}${once ? '' : ', before either began'}. One of the two updates is lost.`,
      operations: this.shown(source, rival),
    };
  }

  private outdated(value: number, source: number | undefined, once: boolean): Account | undefined {
    const { effects, culprit } = this;
    const { call } = effects;
    // A value that arises once has arisen by the time anybody has seen it.
    const arrival =
      source !== undefined && once ? this.firstToEnd((op) => op === source || effects.needs(op) === value) : source;
    const arrived = arrival === undefined ? -1 : this.ended(arrival);
    const consumes = (op: number) => once && effects.needs(op) === value && effects.writes(op) !== none;
    const isBetween = (op: number) => (call[op] > arrived || consumes(op)) && this.ended(op) < call[culprit];
    const isOther = (found: number) => found !== none && found !== value;
    const proof =
      this.firstToEnd((op) => isBetween(op) && isOther(effects.writes(op))) ??
      this.firstToEnd(
        (op) =>
          isBetween(op) && effects.writes(op) === none && (isOther(effects.needs(op)) || effects.refuses(op) === value),
      );
    if (proof === undefined) return undefined;

    const witness = source !== undefined && this.ended(source) > call[proof] && !consumes(proof) ? arrival : undefined;
    const [needs, writes] = [effects.needs(proof), effects.writes(proof)];
    const author =
      writes === none && needs !== none
        ? this.last((op) => effects.writes(op) === needs && call[op] < this.ended(proof))
        : undefined;
    const gap = (this.operation(culprit).calledAt ?? NaN) - (this.operation(proof).returnedAt ?? NaN);
    const showed =
      writes !== none ? 'succeeded' : needs !== none ? `found ${this.text(needs)}` : 'found something else';
    const seenBy =
      witness === undefined ? '' : `, and had done so by the time ${clientName(this.operation(witness))} saw it`;
    const before = `${gap >= 1e6 ? `${duration(gap)} ` : ''}before the ${this.isRead ? 'read' : 'compare-and-set'}`;
    return {
      anomaly: this.isRead ? 'stale-read' : 'lost-write',
      headline: `${this.clause(value)}, which ${gap >= 1e6 ? `had been out of date for ${duration(gap)}` : 'was already out of date'}`,
      explanation:
        `${this.seen(value)} But ${this.provenance(value, source, once)}${seenBy}. ` +
        `After that, ${this.named(proof)} ${showed}, and it ended ${before} by ${clientName(this.operation(culprit))} began.`,
      operations: this.shown(source, witness, author, proof),
    };
  }

  private falseMismatch(value: number): Account | undefined {
    const { effects, culprit, subject } = this;
    const change = this.lastToEnd((op) => effects.writes(op) !== none && effects.writes(op) !== value);
    const changed = change === undefined ? -1 : this.ended(change);
    const proof = this.last(
      (op) =>
        effects.call[op] > changed &&
        (effects.writes(op) === none ? effects.needs(op) : effects.writes(op)) === value &&
        this.ended(op) < effects.call[culprit],
    );
    if (proof === undefined && (changed !== -1 || effects.initial !== value)) return undefined;
    const text = this.text(value);
    return {
      anomaly: 'false-mismatch',
      headline: `a compare-and-set was refused although ${subject} was ${text}, as it expected`,
      explanation:
        `${sentence(`${this.named(culprit)} was told that ${subject} held something else`)} ` +
        `But it was ${text} ${proof === undefined ? 'at the start' : `when ${this.named(proof)} ended`}, ` +
        'and no other operation could have changed that before the refusal.',
      operations: this.shown(proof),
    };
  }
}
