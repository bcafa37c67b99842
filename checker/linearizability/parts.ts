import { setImmediate as nextTick } from 'node:timers/promises';
import { type Onset, onsetsOf, periodOf } from '../history/fault-onsets.ts';
import type { FaultMark, Operation, Value } from '../history/history.ts';
import { shown } from '../history/values.ts';
import type { CheckOptions, Finding, JudgeResult, Violation } from '../judgement.ts';
import { handful } from './evidence.ts';
import { shortened } from './explain/long-values.ts';
import type { AnyModel } from './model.ts';
import { countObservations, passResult } from './observations.ts';
import type { Procedure, QuickSearch, Refutation } from './procedure.ts';
import { Budget, LimitReached, TimeSliceOver } from './search/budget.ts';
import { flawIn } from './verify.ts';

/** The operations of one key, and the means to judge them. */
export interface Part {
  key: Value;
  size: number;
  /** What the verifier replays an order against. */
  model: AnyModel;
  /** Builds the operations, which are kept only until the key has passed. Throws `BadHistory`. */
  load(): LoadedPart;
  /** Tried before `load`. */
  quickSearch?(budget: Budget): ReturnType<QuickSearch>;
}

export interface LoadedPart {
  operations: readonly Operation[];
  procedure: Procedure;
}

const name = 'linearizable';
const longestExplanationMs = 10_000;
const longestHiddenSearchMs = 20_000;
/** Once the verdict is certain, other keys get this much effort to add their violations to it. */
const effortAfterViolation = 1;

function nameOf({ key }: Part): string {
  return key === null ? 'the history' : `the key ${shown(key)}`;
}

/** The two things that make a search hard, in figures. */
function describeDifficulty(operations: readonly Operation[], fitsUntil: number): string {
  const answered = operations.filter(({ outcome }) => outcome !== 'info');
  const returns = Float64Array.from(answered, (operation) => operation.return!).sort();
  let [ended, widest] = [0, 0];
  for (const [nth, { call }] of answered.entries()) {
    while (returns[ended] < call) ended++;
    widest = Math.max(widest, nth + 1 - ended);
  }
  const stuck = operations.find((operation) => operation.return === fitsUntil);
  return (
    `${operations.length} operations, up to ${widest} of them at once and ` +
    `${operations.length - answered.length} with unknown outcomes` +
    (stuck ? `; an order fits as far as the call on line ${stuck.line}` : '')
  );
}

function undecidedKey({ key }: Part, explanation: string): Finding {
  return { kind: 'undecided-key', key, explanation, operations: [] };
}

function refutationOf({ operations, procedure }: LoadedPart, fitsUntil: number): Refutation {
  return {
    explain: (key, budget) => procedure.explain({ key, operations, fitsUntil, budget }),
    findHidden: (key, found, onsets, budget) =>
      procedure.findHidden?.({ key, operations, fitsUntil, budget }, found, onsets) ?? [],
  };
}

/** Searches independent parts in passes of rising effort, so that a hard one cannot hide the violation of another. */
export class PartsSearch {
  /** For each part that passed, the calls of its order. */
  private readonly orders = new Map<Part, Int32Array>();
  private readonly loaded = new Map<Part, LoadedPart>();
  /** The parts that have no answer yet, and how far an order is known to reach in each. */
  private readonly undecided: Map<Part, number>;
  /** The parts that have no order. */
  readonly broken = new Map<Part, Refutation>();
  private readonly budget: Budget;
  private observations = 0;
  private current: Part | undefined;
  private doubt: string | undefined;
  /** When the first violation settled the verdict. All that follows is spent on what to report. */
  private settledAt: number | undefined;
  private yieldedAt = 0;

  /** `started`: when the time limit began to run. */
  constructor(
    private readonly parts: readonly Part[],
    { timeLimitMs, memoryLimitMb, onProgress }: CheckOptions,
    started: number,
  ) {
    this.undecided = new Map(parts.toSorted((a, b) => a.size - b.size).map((part) => [part, -1]));
    const report = () =>
      onProgress!({ key: this.current?.key ?? null, keys: parts.length, decided: parts.length - this.undecided.size });
    this.budget = new Budget(timeLimitMs, memoryLimitMb, onProgress && report, started);
  }

  /** Whether every part has an order. It stops at the first that has none. */
  async passes(): Promise<boolean> {
    await this.search(() => this.broken.size > 0);
    return this.orders.size === this.parts.length;
  }

  async result(marks: readonly FaultMark[]): Promise<JudgeResult> {
    const { parts, orders, broken } = this;
    const explained = new Map<Part, Violation[]>();
    await this.search((effort) => {
      if (explained.size < broken.size) explained.set(this.current!, this.explain(this.current!));
      return broken.size > 0 && effort > effortAfterViolation;
    });
    if (broken.size > 0) return this.violated(explained, onsetsOf(marks));
    if (orders.size < parts.length) {
      return { guarantees: [{ name, status: 'inconclusive', reason: this.doubt }], violations: [], findings: [] };
    }
    const total = parts.reduce((sum, { size }) => sum + size, 0);
    const order = () => new Map(parts.map((part) => [part.key, [...new Set(orders.get(part))]]));
    return passResult(
      this.observations,
      total,
      order,
      parts.some(({ model }) => !model.observes),
    );
  }

  /** `isOver` is asked before the first attempt and after each. */
  private async search(isOver: (effort: number) => boolean): Promise<void> {
    const { undecided } = this;
    try {
      for (let effort = 0; undecided.size > 0 && !isOver(effort); effort++) {
        for (const part of undecided.keys()) {
          this.attempt(part, effort);
          if (isOver(effort)) return;
          if (this.shouldYield()) await nextTick();
        }
      }
    } catch (error) {
      if (!(error instanceof LimitReached)) throw error;
      const part = this.current!;
      const others = undecided.size > 1 ? ` (${undecided.size - 1} more undecided)` : '';
      const difficulty = describeDifficulty(this.load(part).operations, undecided.get(part)!);
      this.doubt ??= `reached ${error.message} on ${nameOf(part)}${others}, which has ${difficulty}`;
    }
  }

  /** Timers and signals get a chance five times a second. */
  private shouldYield(): boolean {
    const now = this.budget.elapsedMs;
    if (now < this.yieldedAt + 200) return false;
    this.yieldedAt = now;
    return true;
  }

  private load(part: Part): LoadedPart {
    if (!this.loaded.has(part)) this.loaded.set(part, part.load());
    return this.loaded.get(part)!;
  }

  private attempt(part: Part, effort: number): void {
    const { undecided, budget } = this;
    this.current = part;
    budget.startTimeSlice(effort === 0 && undecided.size > 1 ? 0.5 : Infinity);
    try {
      const quick = effort === 0 ? part.quickSearch?.(budget) : undefined;
      if (typeof quick === 'object') {
        if (!('calls' in quick)) return this.refute(part, quick);
        undecided.delete(part);
        this.orders.set(part, quick.calls);
        this.observations += quick.observations;
        return;
      }
      const loaded = this.load(part);
      const { operations, procedure } = loaded;
      const found = quick ?? (effort === 0 ? procedure.quickSearch?.(operations, budget) : undefined);
      if (found instanceof Int32Array) return this.pass(part, operations, () => Array.from(found));
      if (typeof found === 'object') return this.refute(part, found);
      const attempt = procedure.search(operations, effort, budget, found === 'no-order-found');
      if (attempt.verdict === 'pass') this.pass(part, operations, attempt.order);
      else if (attempt.verdict === 'violation') this.refute(part, refutationOf(loaded, attempt.fitsUntil));
      else undecided.set(part, Math.max(attempt.fitsUntil, undecided.get(part)!));
    } catch (error) {
      if (!(error instanceof TimeSliceOver)) throw error;
    }
  }

  private pass(part: Part, operations: readonly Operation[], order: () => number[]): void {
    this.undecided.delete(part);
    this.loaded.delete(part);
    // Once the verdict is a violation, nothing rests on the orders of the other keys.
    if (this.broken.size === 0) this.verify(part, operations, order());
  }

  private refute(part: Part, refutation: Refutation): void {
    this.undecided.delete(part);
    this.settledAt ??= performance.now();
    this.broken.set(part, refutation);
  }

  private verify(part: Part, operations: readonly Operation[], order: readonly number[]): void {
    const flaw = flawIn(order, operations, part.model);
    if (flaw !== undefined) {
      this.doubt ??= `the verifier refused the order found for ${nameOf(part)} (${flaw}): the model is not pure, or Fencepost has a bug`;
      return;
    }
    const calls = new Int32Array(order.length);
    for (let at = 0; at < order.length; at++) calls[at] = operations[order[at]].call;
    this.orders.set(part, calls);
    this.observations += countObservations(order, operations, part.model, handful - this.observations);
  }

  private explain(part: Part): Violation[] {
    return this.broken.get(part)!.explain(part.key, this.budget.share(longestExplanationMs, 500));
  }

  /** Each key's first violation, and then one of each kind and period that shows only behind those. */
  private async violated(explained: Map<Part, Violation[]>, onsets: readonly Onset[]): Promise<JudgeResult> {
    const kindOf = ({ anomaly, time }: Violation): string => `${anomaly} ${periodOf(onsets, time)}`;
    const violations = [...explained.values()].flat().sort((a, b) => a.operations.at(-1)! - b.operations.at(-1)!);
    const kinds = new Set(violations.map(kindOf));
    const findings = [...this.undecided.keys()].map((part) =>
      undecidedKey(part, `${nameOf(part)} was left undecided, and may hold a violation too`),
    );
    const budget = this.budget.share(longestHiddenSearchMs, 500);
    for (const [part, found] of explained) {
      this.current = part;
      try {
        for (const violation of this.broken.get(part)!.findHidden(part.key, found, onsets, budget)) {
          if (!kinds.has(kindOf(violation))) violations.push(violation);
          kinds.add(kindOf(violation));
        }
      } catch (error) {
        if (!(error instanceof LimitReached)) throw error;
        const explanation = `the search behind the first violation of ${nameOf(part)} did not end, and may have missed another kind`;
        findings.push(undecidedKey(part, explanation));
        break;
      }
      if (this.shouldYield()) await nextTick();
    }
    const explainMs = performance.now() - this.settledAt!;
    return { guarantees: [{ name, status: 'broken' }], violations: violations.map(shortened), findings, explainMs };
  }
}
