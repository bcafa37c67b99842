import { type Onset, periodOf } from '../../history/fault-onsets.ts';
import type { Operation } from '../../history/history.ts';
import type { Violation } from '../../judgement.ts';
import { explain, subjectOf, violationOf, type FailedSearch } from '../explain/explain.ts';
import { accessesBefore } from '../explain/register/accesses.ts';
import { Anomalies } from '../explain/register/anomalies.ts';
import { registerExplainer } from '../explain/register/explainer.ts';
import { outdatedAnswers, unsourcedAnswers, type Suspect } from '../explain/register/suspects.ts';
import { registerWording } from '../explain/register/wording.ts';
import { explainedSearch, type Procedure } from '../procedure.ts';
import { cutAfter, decide } from '../search/attempt.ts';
import { LimitReached } from '../search/budget.ts';
import type { RegisterEffect, Register } from './columns.ts';
import { registerSearch } from './search.ts';

/** What an operation claims to have seen. */
type Claim = 'read' | 'mismatch' | 'comparison';

/** An anomaly of these kinds shows that no claim of its sort can be relied on. */
const discredited: Record<string, Claim | undefined> = {
  'stale-read': 'read',
  'false-mismatch': 'mismatch',
  'lost-write': 'comparison',
  'two-cas-winners': 'comparison',
};

const suspectsTriedOfAKind = 5;

function claimOf({ refuses, writes }: RegisterEffect): Claim {
  return refuses !== undefined ? 'mismatch' : writes === undefined ? 'read' : 'comparison';
}

/** The register in which these operations claim to have seen nothing. That can only add orders. */
function ignoring(register: Register, ignored: (operation: Operation, claim: Claim) => boolean): Register {
  return {
    initial: register.initial,
    access(operation) {
      const access = register.access(operation);
      if (access === undefined || !ignored(operation, claimOf(access))) return access;
      return access.writes === undefined ? undefined : { needs: undefined, refuses: undefined, writes: access.writes };
    },
  };
}

const lastReturnBy = (operations: readonly Operation[], time: number): number =>
  operations.reduce((last, one) => (one.returnedAt! <= time ? Math.max(last, one.return!) : last), -1);

/** Looks behind the first violation of a key, for each kind of anomaly in each period between the onsets of faults. */
class HiddenSearch {
  /** For each period, the kinds that were found in it. */
  private readonly kinds: Set<string>[];

  constructor(
    private readonly register: Register,
    private readonly failure: FailedSearch,
    private readonly onsets: readonly Onset[],
  ) {
    this.kinds = Array.from({ length: onsets.length + 1 }, () => new Set());
  }

  /**
   * First names each kind of anomaly that the writes alone prove, wherever in the history it lies. Then it searches again
   * without the claims that are discredited, so that what it finds next is no mere consequence of what it found before.
   */
  *behind(found: readonly Violation[]): Iterable<Violation> {
    const { register, onsets, kinds } = this;
    const { operations } = this.failure;
    for (const { anomaly, time } of found) kinds[periodOf(onsets, time)].add(anomaly);
    const unsourced = unsourcedAnswers(operations, register);
    yield* this.confirmed(unsourced, register);
    const unsourcedCalls = new Set(unsourced.map(({ operation }) => operation.call));
    let sourced = ignoring(register, ({ call }) => unsourcedCalls.has(call));
    yield* this.confirmed(outdatedAnswers(operations, sourced), sourced);

    const ignored = new Set<Claim | undefined>();
    for (let period = periodOf(onsets, found[0].time); period <= onsets.length; period++) {
      const end = period < onsets.length ? lastReturnBy(operations, onsets[period].time) : Infinity;
      for (const kind of kinds[period]) ignored.add(discredited[kind]);
      yield* this.searched(cutAfter(operations, end, true), sourced, ignored);
      // What is accepted under a fault stays so from then on. What is accepted without faults must be found anew.
      if (period > 0) continue;
      sourced = ignoring(sourced, ({ outcome, return: returned }) => outcome !== 'info' && returned! <= end);
      ignored.clear();
    }
  }

  private *confirmed(suspects: readonly Suspect[], trusted: Register): Iterable<Violation> {
    const { key, operations, budget } = this.failure;
    const wording = registerWording(this.register);
    const tries = this.kinds.map(() => new Map<string, number>());
    for (const { anomaly, operation: culprit } of suspects) {
      const period = periodOf(this.onsets, culprit.returnedAt);
      const [kinds, tried] = [this.kinds[period], tries[period]];
      tried.set(anomaly, (tried.get(anomaly) ?? 0) + 1);
      if (kinds.has(anomaly) || tried.get(anomaly)! > suspectsTriedOfAKind) continue;
      budget.spend(operations.length);
      const facts = { operations, culprit, subject: subjectOf(key, 'the register'), budget };
      const account = new Anomalies(facts, trusted, wording, accessesBefore(facts, trusted)).account();
      if (account === undefined || kinds.has(account.anomaly)) continue;
      kinds.add(account.anomaly);
      yield violationOf(key, account, culprit, wording);
    }
  }

  /** Each violation adds the claim of its culprit to those that are `ignored`. */
  private *searched(
    operations: readonly Operation[],
    sourced: Register,
    ignored: Set<Claim | undefined>,
  ): Iterable<Violation> {
    const { register, failure } = this;
    const trusted = ignoring(sourced, (_, claim) => ignored.has(claim));
    const search = registerSearch(trusted);
    for (;;) {
      const attempt = decide(search, operations, failure.budget);
      if (attempt.verdict === 'pass') return;
      const violation = explain(
        { ...failure, operations, fitsUntil: attempt.fitsUntil },
        search,
        registerExplainer(register, trusted),
      );
      yield violation;
      const impossible = violation.story.find((line) => line.impossible)?.operation;
      const culprit = operations.find(({ call }) => call === impossible);
      if (culprit === undefined) throw new LimitReached('the time for an explanation');
      const claim = claimOf(register.access(culprit)!);
      if (ignored.has(claim)) return;
      ignored.add(claim);
    }
  }
}

export function registerProcedure(register: Register): Procedure {
  return {
    ...explainedSearch(registerSearch(register), () => registerExplainer(register)),
    findHidden: (failure, found, onsets) => new HiddenSearch(register, failure, onsets).behind(found),
  };
}
