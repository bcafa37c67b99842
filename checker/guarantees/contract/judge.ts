import { Ledger } from '../ledger.ts';
import type { Judge } from '../../judgement.ts';
import { slot } from '../../slot.ts';
import { shown } from '../../history/values.ts';
import { advice } from './advice.ts';
import { answered, isRead, methodOf, type ContractCall } from './calls.ts';
import type { WrongAnswer } from './changes.ts';
import { isFresh, isStale, lastingAbsence, describeForeign, describeStale, type Observation } from './observations.ts';
import { replay, type AttemptReplay } from './replay.ts';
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

/** Attributes each wrong answer to the one rule that it is about. */
class RuleResults {
  readonly ledger = new Ledger(untested);
  readonly #faulty = new Set<string>();

  add(rule: Rule, seen: AttemptReplay, isLastAttempt: boolean): void {
    // Clients repeat a stale observation until it settles, so each series of them is judged as one.
    const series = new Map<string, Observation[]>();
    for (const observation of seen.observations) {
      const name = JSON.stringify([
        observation.key,
        observation.states.length,
        observation.call.f,
        observation.call.process,
      ]);
      slot(series, name, () => []).push(observation);
    }
    const explained = [...series.values()].filter((repeated) => !this.#chargeObservations(rule, repeated, seen));
    for (const repeated of explained) this.#noteStaleness(rule, repeated);

    if (seen.wrong) this.#charge(rule, seen.wrong.call, seen.wrong.answer);
    else if (seen.unanswered && isLastAttempt) this.#excuse(rule, seen.unanswered, seen);
    else if (!seen.unanswered && (races.includes(rule) ? seen.raced : seen.observations.length > 0))
      this.ledger.exercised(rule);
  }

  /** Returns whether the observations saw something that staleness does not explain. */
  #chargeObservations(rule: Rule, repeated: readonly Observation[], seen: AttemptReplay): boolean {
    const foreign = repeated.find((observation) => !isFresh(observation) && !isStale(observation));
    const observation = foreign ?? repeated.at(-1)!;
    const answer = foreign ? describeForeign(observation, seen.changes) : lastingAbsence(repeated, seen.observations);
    if (answer?.anomaly === 'absent-as-empty') this.#record('empty-values', observation.key, answer);
    else if (answer) this.#charge(rule, observation.call, answer, observation.key);
    return answer !== undefined;
  }

  #noteStaleness(rule: Rule, repeated: readonly Observation[]): void {
    const stale = repeated.find(isStale);
    if (!stale || (stale.call.f === 'scan' && this.#faulty.has('scan'))) return;
    this.#record('fresh-reads', stale.key, describeStale(stale));
    // A race is decided by its answers.
    if (isFresh(repeated.at(-1)!) || races.includes(rule)) return;
    this.ledger.unproven(rule, 'untested', 'reads did not catch up in time: see fresh-reads');
  }

  #charge(rule: Rule, call: ContractCall, answer: WrongAnswer, key = call.key): void {
    const fault = answer.anomaly in plainRule ? answer.anomaly : call.f;
    if (rule === plainRule[fault]) this.#faulty.add(fault);
    else if (this.#faulty.has(fault)) {
      return this.ledger.unproven(rule, 'untested', `it relies on ${methodOf(call)}, which breaks ${plainRule[fault]}`);
    }
    this.#record(rule, key, answer);
  }

  #record(rule: Rule, key: string, { anomaly, ...text }: WrongAnswer): void {
    this.ledger.broken(rule, anomaly, key, undefined, () => text);
  }

  /** A refusal just after an ordinary change was accepted is about the key or the value, not about the connection. */
  #excuse(rule: Rule, call: ContractCall, { changes }: AttemptReplay): void {
    const refused =
      call.outcome === 'fail' && !isRead(call) && changes[0]?.outcome === 'ok' && refusable.includes(rule);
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
    const results = new RuleResults();
    const attempts = attemptsOf(operations);
    const lastAttempts = new Map(attempts.map((attempt) => [attempt.testCase, attempt]));
    for (const attempt of attempts) {
      results.add(attempt.rule, replay(attempt.operations), lastAttempts.get(attempt.testCase) === attempt);
    }
    return results.ledger.result();
  },
};
