import type { Operation } from '../../history/history.ts';
import type { Violation } from '../../judgement.ts';
import { explain, subjectOf, violationOf, type FailedSearch } from '../explain/explain.ts';
import { accessesBefore } from '../explain/register/accesses.ts';
import { Anomalies } from '../explain/register/anomalies.ts';
import { registerExplainer } from '../explain/register/explainer.ts';
import { outdatedAnswers, unsourcedAnswers, type Suspect } from '../explain/register/suspects.ts';
import { registerWording } from '../explain/register/wording.ts';
import { explainedSearch, type Procedure } from '../procedure.ts';
import { decide } from '../search/attempt.ts';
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

/**
 * First names each kind of anomaly that the writes alone prove, wherever in the history it lies. Then it searches again
 * without the claims that are discredited, so that what it finds next is no mere consequence of what it found before.
 */
function* hiddenViolations(
  register: Register,
  failure: FailedSearch,
  found: readonly Violation[],
): Iterable<Violation> {
  const { key, operations, budget } = failure;
  const kinds = new Set(found.map(({ anomaly }) => anomaly));
  const wording = registerWording(register);

  function* confirmed(suspects: readonly Suspect[], trusted: Register): Iterable<Violation> {
    const tries = new Map<string, number>();
    for (const { anomaly, operation: culprit } of suspects) {
      tries.set(anomaly, (tries.get(anomaly) ?? 0) + 1);
      if (kinds.has(anomaly) || tries.get(anomaly)! > suspectsTriedOfAKind) continue;
      budget.spend(operations.length);
      const facts = { operations, culprit, subject: subjectOf(key, 'the register'), budget };
      const account = new Anomalies(facts, trusted, wording, accessesBefore(facts, trusted)).account();
      if (account === undefined || kinds.has(account.anomaly)) continue;
      kinds.add(account.anomaly);
      yield violationOf(key, account, culprit, wording);
    }
  }

  const unsourced = unsourcedAnswers(operations, register);
  yield* confirmed(unsourced, register);
  const unsourcedCalls = new Set(unsourced.map(({ operation }) => operation.call));
  const sourced = ignoring(register, ({ call }) => unsourcedCalls.has(call));
  yield* confirmed(outdatedAnswers(operations, sourced), sourced);

  const ignored = new Set([...kinds].map((kind) => discredited[kind]));
  const trusted = ignoring(sourced, (_, claim) => ignored.has(claim));
  const search = registerSearch(trusted);
  for (;;) {
    const attempt = decide(search, operations, budget);
    if (attempt.verdict === 'pass') return;
    const violation = explain(
      { ...failure, fitsUntil: attempt.fitsUntil },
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

export function registerProcedure(register: Register): Procedure {
  return {
    ...explainedSearch(registerSearch(register), () => registerExplainer(register)),
    findHidden: (failure, found) => hiddenViolations(register, failure, found),
  };
}
