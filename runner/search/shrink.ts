import fc from 'fast-check';
import type { FaultTiming } from '../../nemesis/fault.ts';
import { isClient, ms, msOf, type PlannedFault, singly } from '../../nemesis/schedule.ts';
import type { Workload } from '../../workloads/workload.ts';
import type { Plan } from '../run/plan.ts';

/** What came of running a plan. */
export interface PlanOutcome {
  /** When the violations that shrinking must keep were complete, if they all appeared. */
  brokenAtMs: number | undefined;
  /** When each fault of the plan began, if it did. Each part of `a+b` counts as one. */
  startsMs: (number | undefined)[];
  operations: number;
}

/** Yields each plan to be run, and is given what came of it. */
type Tries<Result = void> = Generator<Plan, Result, PlanOutcome>;

/** The effort is counted in runs and operations, never in time, so that one failure always shrinks to the same one. */
const effort = { runs: 400, operations: 150_000 };
const mostPasses = 3;

/** Keeps a fault's share of the clients at half or less, so that its victims still have rivals. */
function amongFewer(planned: PlannedFault, clients: number): PlannedFault {
  const { on } = planned;
  if (!on) return planned;
  const victims = new Set(on.filter(isClient).map((name) => `c${Number(name.slice(1)) % clients}`));
  return {
    ...planned,
    on: [...on.filter((name) => !isClient(name)), ...[...victims].slice(0, Math.ceil(clients / 2))],
  };
}

/**
 * Looks for a plan with as few faults, clients, steps and seconds as a bounded search finds, that still fails. It tries
 * one aspect at a time, with fast-check's shrinkers. The same plan must always have the same outcome.
 */
export class Shrinker {
  /** The smallest so far, if any is smaller than the first. */
  smallest: Plan | undefined;
  #plan: Plan;
  #outcome: PlanOutcome;
  readonly #left = { ...effort };
  readonly #tried = new Set<string>();

  constructor(
    plan: Plan,
    outcome: PlanOutcome,
    private readonly workload: Pick<Workload, 'clients' | 'simpler'>,
    private readonly timing: FaultTiming,
  ) {
    this.#plan = { ...plan, faults: plan.faults.flatMap(singly) };
    this.#outcome = outcome;
  }

  *tries(): Tries {
    for (let pass = 0, before; pass < mostPasses && this.#plan !== before; pass++) {
      before = this.#plan;
      yield* this.#cutTail();
      yield* this.#shrinkFaults();
      yield* this.#shrinkTimes();
      yield* this.#shrinkClients();
      yield* this.#cutTail();
      const plan = this.#plan;
      const simpler = this.workload.simpler?.(plan.steps);
      if (simpler) yield* this.#minimize(simpler, plan.steps, 30, (steps) => ({ ...plan, steps }));
    }
  }

  /** Takes a plan as the smallest so far if it still fails. */
  *#attempt(plan: Plan): Tries<boolean> {
    const text = JSON.stringify(plan);
    if (text === JSON.stringify(this.#plan)) return true;
    if (this.#tried.has(text) || this.#left.runs <= 0 || this.#left.operations <= 0) return false;
    this.#tried.add(text);
    const outcome = yield plan;
    this.#left.runs--;
    this.#left.operations -= outcome.operations;
    if (outcome.brokenAtMs === undefined) return false;
    this.smallest = this.#plan = plan;
    this.#outcome = outcome;
    return true;
  }

  /** Shrinks `start` as one of the `values`, within a number of tries. */
  *#minimize<Value>(values: fc.Arbitrary<Value>, start: Value, tries: number, planWith: (value: Value) => Plan): Tries {
    if (!values.canShrinkWithoutContext(start)) return;
    let smaller = values.shrink(start, undefined);
    for (let next = smaller.next(); !next.done && tries-- > 0; next = smaller.next()) {
      const { value, context } = next.value;
      if (yield* this.#attempt(planWith(value))) smaller = values.shrink(value, context);
    }
  }

  /** Ends the run at the violation. That changes nothing before it, and makes every later try cheaper. */
  *#cutTail(): Tries {
    const [plan, { startsMs, brokenAtMs }] = [this.#plan, this.#outcome];
    const faults = plan.faults.filter((_, at) => (startsMs[at] ?? Infinity) <= brokenAtMs!);
    const duration = ms(Math.min(msOf(plan.duration, this.timing), 100 * Math.ceil(brokenAtMs! / 100 + 1)));
    if (!(yield* this.#attempt({ ...plan, faults, duration }))) yield* this.#attempt({ ...plan, faults });
  }

  *#shrinkFaults(): Tries {
    const [plan, { startsMs }] = [this.#plan, this.#outcome];
    const { faults } = plan;
    const withOnly = (kept: readonly PlannedFault[]): Plan => ({
      ...plan,
      faults: this.#retimed(kept, (planned) => startsMs[faults.indexOf(planned)]),
    });
    // Most failures need no fault, one, or two that overlap, and the latest is the likeliest.
    const singles = faults.map((planned) => [planned]);
    const pairs = faults.flatMap(({ overlap }, at) => (overlap && at > 0 ? [faults.slice(at - 1, at + 1)] : []));
    for (const kept of [[], ...singles.reverse(), ...pairs.reverse()]) {
      if (yield* this.#attempt(withOnly(kept))) return;
    }
    yield* this.#minimize(fc.subarray(faults), faults, 60, withOnly);
  }

  /**
   * Makes each fault that waits for no trigger begin when it did, so that those which overlapped still do, and the rest of
   * the run changes little.
   */
  #retimed(kept: readonly PlannedFault[], startOf: (planned: PlannedFault) => number | undefined): PlannedFault[] {
    let [previousStartMs, healedMs] = [0, 0];
    return kept.map((planned) => {
      const { at, after, overlap: _, optional, ...what } = planned;
      const rest = at ?? after;
      const startMs = startOf(planned) ?? healedMs + msOf(rest, this.timing);
      const since = (sinceMs: number) => (planned.when ? rest : ms(startMs - sinceMs));
      const start =
        startMs < previousStartMs
          ? { at: since(0) ?? ms(0) }
          : startMs < healedMs
            ? { overlap: true, after: since(previousStartMs) }
            : { after: since(healedMs) };
      previousStartMs = startMs;
      healedMs = Math.max(start.at ? 0 : healedMs, startMs + msOf(planned.hold, this.timing));
      return { ...what, ...start, optional: planned.when && optional };
    });
  }

  *#shrinkTimes(): Tries {
    for (const position of this.#plan.faults.keys()) {
      const plan = this.#plan;
      const planned = plan.faults[position];
      const field = planned.at ? 'at' : 'after';
      const restMs = msOf(planned[field], this.timing);
      yield* this.#minimize(fc.nat(restMs), restMs, 6, (shorter) => ({
        ...plan,
        faults: plan.faults.with(position, { ...planned, [field]: ms(shorter) }),
      }));
    }
    const plan = this.#plan;
    const tenths = Math.max(1, Math.ceil(msOf(plan.duration, this.timing) / 100));
    yield* this.#minimize(fc.integer({ min: 1, max: tenths }), tenths, 6, (fewer) => ({
      ...plan,
      duration: ms(100 * fewer),
    }));
  }

  *#shrinkClients(): Tries {
    const plan = this.#plan;
    const counts = fc.integer({ min: this.workload.clients?.count?.least ?? 1, max: plan.clients });
    yield* this.#minimize(counts, plan.clients, 8, (clients) => ({
      ...plan,
      clients,
      faults: plan.faults.map((planned) => amongFewer(planned, clients)),
    }));
  }
}
