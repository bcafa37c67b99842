import { duration } from '../../../history/duration.ts';
import { clientName } from '../../../history/client-name.ts';
import type { Operation, Value } from '../../../history/history.ts';
import type { Register } from '../../register/columns.ts';
import { equal } from '../../../history/values.ts';
import { firstToEnd, is, isOther, lastToEnd, type RegisterAccess } from './accesses.ts';
import type { Impossibility } from '../explain.ts';
import { intentOf, valueText } from './wording.ts';
import { named, sentence, type Account, type Wording } from '../story.ts';

/**
 * The anomalies of a register that have names. Each account is a proof on its own: it is given only where the history
 * bears out every sentence of it.
 */
export class Anomalies {
  private readonly culprit: Operation;
  private readonly subject: string;
  private readonly isRead: boolean;

  constructor(
    private readonly facts: Impossibility,
    private readonly register: Register,
    private readonly wording: Wording,
    private readonly accesses: readonly RegisterAccess[],
  ) {
    this.culprit = facts.culprit;
    this.subject = facts.subject;
    this.isRead = register.access(facts.culprit)!.writes === undefined;
  }

  account(): Account | undefined {
    const { needs, refuses, writes } = this.register.access(this.culprit)!;
    if (refuses !== undefined) return this.falseMismatch(refuses);
    if (needs === undefined) return undefined;
    const written = equal(this.register.initial, needs) || this.accesses.some((access) => is(access.writes, needs));
    return written ? this.unavailable(needs, writes, true) : this.unwritten(needs);
  }

  /** The culprit found a value that somebody wrote, but that cannot have been there. */
  private unavailable(needs: Value, writes: Value | undefined, traceBack: boolean): Account | undefined {
    const sources = this.accesses.filter((access) => is(access.writes, needs));
    const once = sources.length + (equal(this.register.initial, needs) ? 1 : 0) === 1;
    const source = lastToEnd(sources);
    const rivalled = isOther(writes, needs) ? this.twoWinners(needs, source, once) : undefined;
    const account = rivalled ?? this.outdated(needs, source, once);
    if (account !== undefined || !once || source?.needs === undefined || !traceBack) return account;

    // The value came from a CAS that had not answered yet, and the fault lies with that.
    const rest = this.accesses.filter((access) => access !== source);
    const expected = source.needs;
    if (
      is(writes, expected) ||
      !(equal(this.register.initial, expected) || rest.some((access) => is(access.writes, expected)))
    ) {
      return undefined;
    }
    const behind = new Anomalies({ ...this.facts, culprit: source.operation }, this.register, this.wording, rest);
    const cause = behind.unavailable(expected, source.writes, false);
    return (
      cause && {
        ...cause,
        explanation: `${this.seen(needs)} Only one operation could have left that. ${cause.explanation}`,
        operations: [...cause.operations, this.culprit],
      }
    );
  }

  private named({ operation }: RegisterAccess): string {
    return named(this.wording, operation);
  }

  /** `a read of "p0" returned 3`. */
  private clause(value: Value): string {
    const text = valueText(value);
    return this.isRead
      ? `a read of ${this.subject} returned ${text}`
      : `a compare-and-set found ${text} in ${this.subject}`;
  }

  private seen(value: Value): string {
    const found = this.isRead ? 'returned' : 'succeeded, so it found';
    return sentence(`${named(this.wording, this.culprit)} ${found} ${valueText(value)}`);
  }

  private unwritten(value: Value): Account {
    const { culprit, subject } = this;
    const writers = this.facts.operations.filter(
      (operation) => operation !== culprit && is(intentOf(this.register, operation).writes, value),
    );
    const account = (anomaly: string, which: string, why: string, others: Operation[]): Account => ({
      anomaly,
      headline: `${this.clause(value)}, ${which}`,
      explanation: `${this.seen(value)} But ${subject} did not start that way, and ${why}`,
      operations: [...others, culprit],
    });
    const failed = writers.filter(({ call, outcome }) => call < culprit.return! && outcome === 'fail');
    if (failed.length > 0) {
      const why =
        `nothing that could have made it so by then took effect: ${named(this.wording, failed.at(-1)!)} was reported ` +
        'as failed. The store may have applied what it refused, or the client may have called an unknown outcome a failure.';
      return account('failed-write-read', 'the value of a write that failed', why, failed.slice(-3));
    }
    const later = writers.find(({ call, outcome }) => call > culprit.return! && outcome !== 'fail');
    const previous = lastToEnd(
      this.accesses.filter(({ writes, ended }) => writes !== undefined && ended < culprit.call),
    );
    const context = previous ? [previous.operation] : [];
    const hint = previous ? '' : ' If the history starts with another value, say so with --initial.';
    if (later === undefined) {
      return account('unwritten-value', 'which nobody wrote', `no other operation makes it so.${hint}`, context);
    }
    const why = `nothing could make it so before ${named(this.wording, later)}, which began only after that answer.`;
    return account('future-read', 'before anybody wrote that', why + hint, [...context, later]);
  }

  /** Why the value cannot have come back. */
  private provenance(value: Value, source: RegisterAccess | undefined, once: boolean): string {
    const text = valueText(value);
    if (source === undefined) return `${this.subject} was ${text} at the start, and nothing had made it so again`;
    if (once) return `only ${this.named(source)} could have set ${this.subject} to ${text}`;
    return `everything that could have set ${this.subject} to ${text} was over when ${this.named(source)} ended`;
  }

  private twoWinners(value: Value, source: RegisterAccess | undefined, once: boolean): Account | undefined {
    const { culprit, subject } = this;
    const rival = this.accesses.find(
      ({ needs, writes, ended, operation }) =>
        ended < Infinity &&
        is(needs, value) &&
        writes !== undefined &&
        (once || source!.ended < Math.min(operation.call, culprit.call)),
    );
    if (rival === undefined) return undefined;
    const text = valueText(value);
    return {
      anomaly: 'two-cas-winners',
      headline: `two compare-and-sets both ${value === null ? 'created' : `replaced ${text} in`} ${subject}`,
      explanation:
        `${sentence(`${this.named(rival)} succeeded, and so did ${named(this.wording, culprit)}`)} ` +
        `Each must have found ${text}, but whichever came first changed that, so the other had to be refused: ` +
        `${this.provenance(value, source, once)}${once ? '' : ', before either began'}. One of the two updates is lost.`,
      operations: [...(source ? [source.operation] : []), rival.operation, culprit],
    };
  }

  private outdated(value: Value, source: RegisterAccess | undefined, once: boolean): Account | undefined {
    const { culprit, accesses } = this;
    // A value that arises once has arisen by the time anybody has seen it.
    const arrival = source && once ? firstToEnd([source, ...accesses.filter(({ needs }) => is(needs, value))]) : source;
    const consumes = (access: RegisterAccess) => once && is(access.needs, value) && access.writes !== undefined;
    const proofs = accesses.filter(
      (access) =>
        access.ended < culprit.call &&
        !is(access.writes, value) &&
        (access.writes !== undefined || isOther(access.needs, value) || is(access.refuses, value)) &&
        (access.operation.call > (arrival?.ended ?? -1) || consumes(access)),
    );
    const proof = firstToEnd(proofs.filter(({ writes }) => writes !== undefined)) ?? firstToEnd(proofs);
    if (proof === undefined) return undefined;

    const witness = source && source.ended > proof.operation.call && !consumes(proof) ? arrival : undefined;
    const { needs, writes } = proof;
    const author =
      writes === undefined && needs !== undefined
        ? accesses.findLast((access) => is(access.writes, needs) && access.operation.call < proof.ended)
        : undefined;
    const gap = (culprit.calledAt ?? NaN) - (proof.operation.returnedAt ?? NaN);
    const showed =
      writes !== undefined ? 'succeeded' : needs !== undefined ? `found ${valueText(needs)}` : 'found something else';
    const seenBy = witness ? `, and had done so by the time ${clientName(witness.operation)} saw it` : '';
    const before = `${gap >= 1e6 ? `${duration(gap)} ` : ''}before the ${this.isRead ? 'read' : 'compare-and-set'}`;
    return {
      anomaly: this.isRead ? 'stale-read' : 'lost-write',
      headline: `${this.clause(value)}, which ${gap >= 1e6 ? `had been out of date for ${duration(gap)}` : 'was already out of date'}`,
      explanation:
        `${this.seen(value)} But ${this.provenance(value, source, once)}${seenBy}. ` +
        `After that, ${this.named(proof)} ${showed}, and it ended ${before} by ${clientName(culprit)} began.`,
      operations: [
        ...[source, witness, author, proof].flatMap((access) => (access ? [access.operation] : [])),
        culprit,
      ],
    };
  }

  private falseMismatch(value: Value): Account | undefined {
    const { culprit, subject, accesses } = this;
    const changed = lastToEnd(accesses.filter(({ writes }) => isOther(writes, value)))?.ended ?? -1;
    const proof = accesses.findLast(
      ({ needs, writes, ended, operation }) =>
        is(writes === undefined ? needs : writes, value) && ended < culprit.call && operation.call > changed,
    );
    if (proof === undefined && (changed !== -1 || !equal(this.register.initial, value))) return undefined;
    const text = valueText(value);
    return {
      anomaly: 'false-mismatch',
      headline: `a compare-and-set was refused although ${subject} was ${text}, as it expected`,
      explanation:
        `${sentence(`${named(this.wording, culprit)} was told that ${subject} held something else`)} ` +
        `But it was ${text} ${proof ? `when ${this.named(proof)} ended` : 'at the start'}, ` +
        'and no other operation could have changed that before the refusal.',
      operations: proof ? [proof.operation, culprit] : [culprit],
    };
  }
}
