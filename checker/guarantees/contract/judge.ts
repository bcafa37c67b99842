import { Ledger } from '../ledger.ts';
import type { Judge } from '../../judgement.ts';
import { slot } from '../../slot.ts';
import { shown } from '../../history/values.ts';
import { advice } from './advice.ts';
import { answered, looks, methodOf, type Call } from './calls.ts';
import type { WrongAnswer } from './changes.ts';
import { isFresh, isStale, lastingAbsence, tellForeign, tellStale, type Look } from './looks.ts';
import { replay, type Replay } from './replay.ts';
import { attemptsOf, untested, type Rule } from './rules.ts';

/** The rule that tries a call, or looks for an anomaly, on plain keys. What fails there says nothing of other rules. */
const plainRule: Record<string, Rule> = {
  read: 'fresh-reads',
  cas: 'conditional-writes',
  create: 'conditional-writes',
  delete: 'delete-result',
  scan: 'prefix-scans',
  'mangled-value': 'fresh-reads',
  'cas-on-absent-key': 'cas-after-delete',
};

const races: readonly Rule[] = ['one-creator', 'one-cas-winner'];

/** The rules whose keys or values a store may honestly refuse. */
const refusable: readonly Rule[] = ['empty-values', 'distinct-keys', 'unicode', 'large-values'];

/** Lays each wrong answer at the door of the one rule that it is about. */
class Blame {
  readonly ledger = new Ledger(untested);
  readonly #faulty = new Set<string>();

  weigh(rule: Rule, seen: Replay, isLastAttempt: boolean): void {
    // Clients repeat a stale look until it settles, so each series of them is judged as one.
    const series = new Map<string, Look[]>();
    for (const look of seen.looks) {
      const name = JSON.stringify([look.key, look.states.length, look.call.f, look.call.process]);
      slot(series, name, () => []).push(look);
    }
    const explained = [...series.values()].filter((repeated) => !this.#chargeLooks(rule, repeated, seen));
    for (const repeated of explained) this.#noteStaleness(rule, repeated);

    if (seen.wrong) this.#charge(rule, seen.wrong.call, seen.wrong.answer);
    else if (seen.unanswered && isLastAttempt) this.#excuse(rule, seen.unanswered, seen);
    else if (!seen.unanswered && (races.includes(rule) ? seen.raced : seen.looks.length > 0))
      this.ledger.exercised(rule);
  }

  /** Answers whether the looks saw something that staleness does not explain. */
  #chargeLooks(rule: Rule, repeated: readonly Look[], seen: Replay): boolean {
    const foreign = repeated.find((look) => !isFresh(look) && !isStale(look));
    const look = foreign ?? repeated.at(-1)!;
    const answer = foreign ? tellForeign(look, seen.changes) : lastingAbsence(repeated, seen.looks);
    if (answer?.anomaly === 'absent-as-empty') this.#record('empty-values', look.key, answer);
    else if (answer) this.#charge(rule, look.call, answer, look.key);
    return answer !== undefined;
  }

  #noteStaleness(rule: Rule, repeated: readonly Look[]): void {
    const stale = repeated.find(isStale);
    if (!stale || (stale.call.f === 'scan' && this.#faulty.has('scan'))) return;
    this.#record('fresh-reads', stale.key, tellStale(stale));
    // A race is decided by its answers.
    if (isFresh(repeated.at(-1)!) || races.includes(rule)) return;
    this.ledger.unproven(rule, 'untested', 'reads did not catch up in time: see fresh-reads');
  }

  #charge(rule: Rule, call: Call, answer: WrongAnswer, key = call.key): void {
    const fault = answer.anomaly in plainRule ? answer.anomaly : call.f;
    if (rule === plainRule[fault]) this.#faulty.add(fault);
    else if (this.#faulty.has(fault)) {
      return this.ledger.unproven(rule, 'untested', `it relies on ${methodOf(call)}, which breaks ${plainRule[fault]}`);
    }
    this.#record(rule, key, answer);
  }

  #record(rule: Rule, key: string, { anomaly, ...account }: WrongAnswer): void {
    this.ledger.broken(rule, anomaly, key, () => account);
  }

  /** A refusal just after an ordinary change was accepted is about the key or the value, not about the connection. */
  #excuse(rule: Rule, call: Call, { changes }: Replay): void {
    const refused = call.outcome === 'fail' && !looks(call) && changes[0]?.outcome === 'ok' && refusable.includes(rule);
    const what = `${methodOf(call)} of ${shown(call.key)}`;
    const error = shown(call.error ?? 'no answer', 200);
    if (refused) this.ledger.unproven(rule, 'unsupported', `the store refused ${what}: ${error}`);
    else
      this.ledger.unproven(
        rule,
        'inconclusive',
        `${what} ${answered(call) ? 'overlaps another call' : `failed: ${error}`}`,
      );
  }
}

/** The rules of a `MetaStore` that need no faults, from a history of the workload `contract`. */
export const contract: Judge = {
  name: 'contract',
  guarantees: Object.keys(untested),
  advice,
  judge({ operations }) {
    const blame = new Blame();
    const attempts = attemptsOf(operations);
    const lastAttempts = new Map(attempts.map((attempt) => [attempt.trial, attempt]));
    for (const attempt of attempts) {
      blame.weigh(attempt.rule, replay(attempt.operations), lastAttempts.get(attempt.trial) === attempt);
    }
    return blame.ledger.result();
  },
};
