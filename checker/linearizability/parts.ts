import { setImmediate as breathe } from 'node:timers/promises';
import { explain, type Explainer } from './explain/explain.ts';
import type { Operation, Value } from '../history/history.ts';
import type { CheckOptions, Finding, GuaranteeResult, JudgeResult, Violation } from '../judgement.ts';
import type { AnyModel } from './model.ts';
import { handful } from './evidence.ts';
import { countObservations, passResult } from './observations.ts';
import type { Search } from './search/attempt.ts';
import { Budget, LimitReached, TurnOver } from './search/budget.ts';
import { shown } from '../history/values.ts';
import { flawIn } from './verify.ts';

/** The operations of one key, and the means to judge them. */
export interface Part {
  key: Value;
  operations: Operation[];
  /** What the verifier replays an order against. */
  model: AnyModel;
  search: Search;
  explainer(): Explainer;
}

const longestExplanationMs = 10_000;
/** Once the verdict is certain, other keys get this much effort to add their violations to it. */
const effortAfterViolation = 1;

function nameOf({ key }: Part): string {
  return key === null ? 'the history' : `the key ${shown(key)}`;
}

/** The two things that make a search hard, in figures. */
function hardship({ operations }: Part, fitsUntil: number): string {
  const answered = operations.filter(({ outcome }) => outcome !== 'info');
  const returns = Int32Array.from(answered, (operation) => operation.return!).sort();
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

/** Judges independent parts in rounds of rising effort, so that a hard one cannot hide the violation of another. */
class Trial {
  private readonly orders = new Map<Part, Int32Array>();
  private readonly violations: Violation[] = [];
  /** The parts that have no answer yet, and how far an order is known to reach in each. */
  private readonly undecided: Map<Part, number>;
  private readonly budget: Budget;
  private current: Part | undefined;
  private doubt: string | undefined;
  /** When the first violation settled the verdict. All that follows is spent on what to report. */
  private settledAt: number | undefined;

  constructor(
    private readonly parts: readonly Part[],
    { timeLimitMs, memoryLimitMb, onProgress }: CheckOptions,
    started: number,
  ) {
    const smallestFirst = parts.toSorted((a, b) => a.operations.length - b.operations.length);
    this.undecided = new Map(smallestFirst.map((part) => [part, -1]));
    const report = () =>
      onProgress!({ key: this.current?.key ?? null, keys: parts.length, decided: parts.length - this.undecided.size });
    this.budget = new Budget(timeLimitMs, memoryLimitMb, onProgress && report, started);
  }

  async run(): Promise<JudgeResult> {
    const { undecided, budget } = this;
    let breathed = 0;
    try {
      for (let effort = 0; undecided.size > 0; effort++) {
        if (this.violations.length > 0 && effort > effortAfterViolation) break;
        for (const part of undecided.keys()) {
          this.attempt(part, effort);
          if (budget.elapsedMs < breathed + 200) continue;
          await breathe();
          breathed = budget.elapsedMs;
        }
      }
    } catch (error) {
      if (!(error instanceof LimitReached)) throw error;
      const part = this.current!;
      const others = undecided.size > 1 ? ` (${undecided.size - 1} more undecided)` : '';
      this.doubt ??= `reached ${error.message} on ${nameOf(part)}${others}, which has ${hardship(part, undecided.get(part)!)}`;
    }
    return this.result();
  }

  private attempt(part: Part, effort: number): void {
    const { undecided, budget } = this;
    const { key, operations, search } = part;
    this.current = part;
    budget.startTurn(effort === 0 && undecided.size > 1 ? 0.5 : Infinity);
    let attempt;
    try {
      attempt = search(operations, effort, budget);
    } catch (error) {
      if (error instanceof TurnOver) return;
      throw error;
    }
    if (attempt.verdict === 'inconclusive') {
      undecided.set(part, Math.max(attempt.fitsUntil, undecided.get(part)!));
      return;
    }
    undecided.delete(part);
    if (attempt.verdict === 'pass') {
      // Once the verdict is a violation, nothing rests on the orders of the other keys.
      if (this.violations.length > 0) return;
      const order = attempt.order();
      const flaw = flawIn(order, operations, part.model);
      if (flaw === undefined) this.orders.set(part, new Int32Array(order));
      else
        this.doubt ??= `the verifier refused the order found for ${nameOf(part)} (${flaw}): the model is not pure, or Fencepost has a bug`;
      return;
    }
    this.settledAt ??= performance.now();
    const share = budget.share(longestExplanationMs, 500);
    this.violations.push(explain(key, operations, search, attempt.fitsUntil, part.explainer(), share));
  }

  private result(): JudgeResult {
    const { violations, undecided, doubt, settledAt } = this;
    violations.sort((a, b) => a.operations.at(-1)! - b.operations.at(-1)!);
    const name = 'linearizable';
    if (violations.length === 0 && doubt === undefined) return this.passed();
    const guarantee: GuaranteeResult =
      violations.length > 0 ? { name, status: 'broken' } : { name, status: 'inconclusive', reason: doubt };
    const findings: Finding[] = (violations.length > 0 ? [...undecided.keys()] : []).map((part) => ({
      kind: 'undecided-key',
      key: part.key,
      explanation: `${nameOf(part)} was left undecided, and may hold a violation too`,
      operations: [],
    }));
    const explainMs = settledAt === undefined ? 0 : performance.now() - settledAt;
    return { guarantees: [guarantee], violations, findings, explainMs };
  }

  private passed(): JudgeResult {
    const { parts, orders } = this;
    let [observations, total] = [0, 0];
    for (const [{ operations, model }, order] of orders) {
      total += operations.length;
      if (observations < handful) observations += countObservations(order, operations, model, handful - observations);
    }
    const callsOf = (part: Part) => Array.from(orders.get(part)!, (index) => part.operations[index].call);
    return passResult(observations, total, () => new Map(parts.map((part) => [part.key, callsOf(part)])));
  }
}

/** `started`: when the time limit began to run. */
export function judgeParts(parts: readonly Part[], options: CheckOptions, started: number): Promise<JudgeResult> {
  return new Trial(parts, options, started).run();
}
