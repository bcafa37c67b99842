import { type Onset, periodOf } from '../../history/fault-onsets.ts';
import type { Operation, Value } from '../../history/history.ts';
import type { Violation } from '../../judgement.ts';
import { explain, subjectOf, violationOf, type FailedSearch } from '../explain/explain.ts';
import { Anomalies } from '../explain/register/anomalies.ts';
import { registerExplainer } from '../explain/register/explainer.ts';
import { outdatedAnswers, unsourcedAnswers, type Suspect } from '../explain/register/suspects.ts';
import { registerWording } from '../explain/register/wording.ts';
import type { Procedure, Refutation } from '../procedure.ts';
import { cutAfter, decide } from '../search/attempt.ts';
import { LimitReached, type Budget } from '../search/budget.ts';
import { never, RegisterColumns, type Register } from './columns.ts';
import { claimOf, RegisterEffects, type Claim } from './effects.ts';
import { GreedySearch } from './greedy-search.ts';
import { refutedAround, registerSearch } from './search.ts';
import { hasWindows, WindowSearch, type FailedWindow } from './window-search.ts';
import { wholeKey, WindowTooNarrow } from './window.ts';

/** An anomaly of these kinds shows that no claim of its sort can be relied on. */
const discredited: Record<string, Claim | undefined> = {
  'stale-read': 'read',
  'false-mismatch': 'mismatch',
  'lost-write': 'comparison',
  'two-cas-winners': 'comparison',
};

const suspectsTriedOfAKind = 5;

function lastReturnBy({ size, ret, source }: RegisterEffects, time: number): number {
  let last = -1;
  for (let op = 0; op < size; op++) {
    if (source.returnedAt(op)! <= time)
      last = Math.max(last, ret[op] === never ? source.operationAt(op).return! : ret[op]);
  }
  return last;
}

/** A key of a register that has no order. */
class BrokenRegister implements Refutation {
  /** For each period between the onsets of faults, the kinds that were found in it. */
  private kinds: Set<string>[] = [];
  /** The start of an order that ignores nothing. */
  private readonly start: Int32Array;

  constructor(
    private readonly effects: RegisterEffects,
    private windows: WindowSearch,
    private readonly failed: FailedWindow,
  ) {
    this.start = windows.order.slice();
  }

  explain(key: Value, budget: Budget): Violation[] {
    return [this.explained(key, this.effects, this.failed, Infinity, budget)];
  }

  survives(change: (operation: Operation) => Operation, budget: Budget): boolean {
    const { operations, end, fitsUntil, past } = this.failed;
    if (past === undefined) return false;
    if (operations.every((operation) => change(operation) === operation)) return true;
    const changed = cutAfter(operations.map(change), end, true);
    return refutedAround(changed, this.effects.register, fitsUntil, past, 0, budget) === true;
  }

  passesWithoutNilReads(budget: Budget): boolean | undefined {
    const { effects } = this;
    const nil = effects.numberOf(null);
    const trusted = effects.ignoring((op, claim) => claim === 'read' && effects.needs(op) === nil);
    const ending = new WindowSearch(effects, this.start).run(trusted, Infinity, budget);
    return ending && ending === 'pass';
  }

  /**
   * First names each kind of anomaly that the writes alone prove, wherever in the history it lies. Then it searches again
   * without the claims that are discredited, so that what it finds next is no mere consequence of what it found before.
   */
  *findHidden(key: Value, found: readonly Violation[], onsets: readonly Onset[], budget: Budget): Iterable<Violation> {
    const { effects } = this;
    const kinds = (this.kinds = Array.from({ length: onsets.length + 1 }, () => new Set<string>()));
    for (const { anomaly, time } of found) kinds[periodOf(onsets, time)].add(anomaly);
    const unsourced = unsourcedAnswers(effects);
    yield* this.confirmed(key, unsourced, effects, onsets, budget);
    const unsourcedOps = new Set(unsourced.map(({ op }) => op));
    let sourced = effects.ignoring((op) => unsourcedOps.size > 0 && unsourcedOps.has(op));
    yield* this.confirmed(key, outdatedAnswers(sourced), sourced, onsets, budget);

    const ignored = new Set<Claim | undefined>();
    for (let period = periodOf(onsets, found[0].time); period <= onsets.length; period++) {
      const end = period < onsets.length ? lastReturnBy(effects, onsets[period].time) : Infinity;
      for (const kind of kinds[period]) ignored.add(discredited[kind]);
      yield* this.searched(key, sourced, ignored, end, budget);
      // What is accepted under a fault stays so from then on. What is accepted without faults must be found anew.
      if (period > 0 || onsets.length === 0) continue;
      sourced = sourced.ignoring((op) => effects.ret[op] <= end);
      ignored.clear();
      this.windows = new WindowSearch(effects, this.start);
    }
  }

  private *confirmed(
    key: Value,
    suspects: readonly Suspect[],
    trusted: RegisterEffects,
    onsets: readonly Onset[],
    budget: Budget,
  ): Iterable<Violation> {
    const { register, source } = this.effects;
    const wording = registerWording(register);
    const tries = this.kinds.map(() => new Map<string, number>());
    for (const { anomaly, op } of suspects) {
      const period = periodOf(onsets, source.returnedAt(op));
      const [kinds, tried] = [this.kinds[period], tries[period]];
      tried.set(anomaly, (tried.get(anomaly) ?? 0) + 1);
      if (kinds.has(anomaly) || tried.get(anomaly)! > suspectsTriedOfAKind) continue;
      budget.spend(source.size >> 4);
      const account = new Anomalies(trusted, op, subjectOf(key, 'the register'), wording).account();
      if (account === undefined || kinds.has(account.anomaly)) continue;
      kinds.add(account.anomaly);
      yield violationOf(key, account, account.operations.at(-1), wording);
    }
  }

  /** Searches as far as the position `end`. Each violation adds the claim of its culprit to those that are `ignored`. */
  private *searched(
    key: Value,
    sourced: RegisterEffects,
    ignored: Set<Claim | undefined>,
    end: number,
    budget: Budget,
  ): Iterable<Violation> {
    const { register, source } = this.effects;
    for (;;) {
      const trusted = sourced.ignoring((_, claim) => ignored.has(claim));
      let failed = this.windows.run(trusted, end, budget);
      if (failed === undefined) {
        const { operations } = wholeKey(trusted);
        const attempt = decide(registerSearch(trusted.register), cutAfter(operations, end, true), budget);
        failed =
          attempt.verdict === 'pass' ? 'pass' : { operations, size: source.size, end, fitsUntil: attempt.fitsUntil };
      }
      if (failed === 'pass') return;
      const violation = this.explained(key, trusted, failed, end, budget);
      yield violation;
      const impossible = violation.story.find((line) => line.impossible)?.operation;
      if (impossible === undefined) throw new LimitReached('the time for an explanation');
      const claim = claimOf(register.access(source.operationAt(trusted.calledBefore(impossible)))!);
      if (ignored.has(claim)) return;
      ignored.add(claim);
    }
  }

  private explained(key: Value, trusted: RegisterEffects, first: FailedWindow, end: number, budget: Budget): Violation {
    for (let window = first; ; window = this.windows.widened(window)) {
      const { operations, fitsUntil, past } = window;
      try {
        return explain(
          { key, operations: cutAfter(operations, end, true), fitsUntil, budget },
          registerSearch(trusted.register, past),
          registerExplainer(this.effects.register, trusted, past),
        );
      } catch (error) {
        if (!(error instanceof WindowTooNarrow)) throw error;
      }
    }
  }
}

/** Goes on from the `start` of an order. Returns a whole order or a refutation, if windows can decide. */
export function searchInWindows(
  effects: RegisterEffects,
  start: Int32Array,
  budget: Budget,
): Int32Array | Refutation | 'no-order-found' {
  const windows = new WindowSearch(effects, start);
  const ending = windows.run(effects, Infinity, budget);
  if (ending === undefined) return 'no-order-found';
  return ending === 'pass' ? windows.order : new BrokenRegister(effects, windows, ending);
}

export function registerProcedure(register: Register): Procedure {
  function broken({ operations, fitsUntil }: FailedSearch): BrokenRegister {
    const effects = RegisterEffects.of(operations, register);
    const failed = { operations, size: operations.length, end: Infinity, fitsUntil };
    return new BrokenRegister(effects, new WindowSearch(effects), failed);
  }
  return {
    search: registerSearch(register),
    quickSearch(operations, budget) {
      if (!hasWindows(operations.length)) return undefined;
      const greedy = new GreedySearch(RegisterColumns.of(operations, register));
      if (greedy.run(budget)) return greedy.takeOrder();
      return searchInWindows(RegisterEffects.of(operations, register), greedy.takeOrder(), budget);
    },
    explain: (failure) => broken(failure).explain(failure.key, failure.budget),
    findHidden: (failure, found, onsets) => broken(failure).findHidden(failure.key, found, onsets, failure.budget),
  };
}
