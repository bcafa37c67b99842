import fc from 'fast-check';
import type { ScheduledFault } from '../../nemesis/schedule.ts';
import type { Workload } from '../../workloads/workload.ts';
import type { Plan } from '../run/plan.ts';

/** A plan that spells out all that shrinking changes. */
export type WholePlan = Plan & Required<Pick<Plan, 'clients' | 'durationSeconds'>>;

/** What came of running a plan. */
export interface PlanOutcome {
  /** When the violations that shrinking must keep were complete, if they all appeared. */
  brokenAtMs: number | undefined;
  /** When each fault of the plan began, if it did. */
  startsMs: (number | undefined)[];
  operations: number;
}

/** The effort is counted in runs and operations, never in time, so that one failure always shrinks to the same one. */
const effort = { runs: 400, operations: 150_000 };
const mostPasses = 3;

/** Looks for smaller plans that still fail, one aspect at a time, with fast-check's shrinkers. */
class Shrinker {
  plan: WholePlan;
  outcome: PlanOutcome;
  readonly #runPlan: (plan: WholePlan) => Promise<PlanOutcome>;
  readonly #interrupted: AbortSignal;
  readonly #left = { ...effort };
  readonly #tried = new Map<string, boolean>();

  constructor(
    plan: WholePlan,
    outcome: PlanOutcome,
    runPlan: (plan: WholePlan) => Promise<PlanOutcome>,
    interrupted: AbortSignal,
  ) {
    this.plan = plan;
    this.outcome = outcome;
    this.#runPlan = runPlan;
    this.#interrupted = interrupted;
  }

  /** Takes a plan as the smallest so far if it still fails. */
  async attempt(plan: WholePlan): Promise<boolean> {
    const text = JSON.stringify(plan);
    if (text === JSON.stringify(this.plan)) return true;
    if (this.#tried.has(text) || this.#spent()) return false;
    this.#tried.set(text, true);
    const outcome = await this.#runPlan(plan);
    this.#left.runs--;
    this.#left.operations -= outcome.operations;
    if (outcome.brokenAtMs === undefined) return false;
    [this.plan, this.outcome] = [plan, outcome];
    return true;
  }

  /** Shrinks `start` as one of the `values`, within a number of tries. */
  async minimize<Value>(
    values: fc.Arbitrary<Value>,
    start: Value,
    tries: number,
    planWith: (value: Value) => WholePlan,
  ) {
    const property = fc.asyncProperty(values, async (value) => {
      // Skipping a run that fast-check asked for makes it stop at once.
      if (tries-- < 0 || this.#spent()) throw new fc.PreconditionFailure(true);
      return !(await this.attempt(planWith(value)));
    });
    await fc.check(property, { examples: [[start]], numRuns: 1, seed: 0 });
  }

  #spent(): boolean {
    return this.#left.runs <= 0 || this.#left.operations <= 0 || this.#interrupted.aborted;
  }
}

/**
 * Some of a plan's faults. Each that waits for no trigger begins when it did, so that those which overlapped still do,
 * and the rest of the run changes little.
 */
function keeping(kept: readonly ScheduledFault[], { turns }: Plan, { startsMs }: PlanOutcome): ScheduledFault[] {
  let [previousStartMs, healedMs] = [0, 0];
  return kept.map((scheduled) => {
    const startMs = startsMs[turns.indexOf(scheduled)] ?? healedMs + scheduled.restMs;
    const from = startMs < previousStartMs ? 'run-start' : startMs < healedMs ? 'previous-start' : undefined;
    const sinceMs = from === undefined ? healedMs : from === 'previous-start' ? previousStartMs : 0;
    previousStartMs = startMs;
    healedMs = Math.max(from === 'run-start' ? 0 : healedMs, startMs + scheduled.holdMs);
    return { ...scheduled, from, restMs: scheduled.trigger ? scheduled.restMs : Math.round(startMs - sinceMs) };
  });
}

async function shrinkFaults(shrinker: Shrinker): Promise<void> {
  const { plan, outcome } = shrinker;
  const withOnly = (kept: readonly ScheduledFault[]): WholePlan => ({ ...plan, turns: keeping(kept, plan, outcome) });
  // Most failures need no fault, one, or two that overlap, and the latest is the likeliest.
  const singles = plan.turns.map((scheduled) => [scheduled]);
  const pairs = plan.turns.flatMap(({ from }, at) =>
    from === 'previous-start' && at > 0 ? [plan.turns.slice(at - 1, at + 1)] : [],
  );
  for (const kept of [[], ...singles.reverse(), ...pairs.reverse()]) {
    if (await shrinker.attempt(withOnly(kept))) return;
  }
  await shrinker.minimize(fc.subarray(plan.turns), plan.turns, 60, withOnly);
}

/** Ends the run at the violation. That changes nothing before it, and makes every later try cheaper. */
async function cutTail(shrinker: Shrinker): Promise<void> {
  const { plan, outcome } = shrinker;
  const turns = plan.turns.filter((_, at) => (outcome.startsMs[at] ?? Infinity) <= outcome.brokenAtMs!);
  const durationSeconds = Math.min(plan.durationSeconds, Math.ceil(outcome.brokenAtMs! / 100 + 1) / 10);
  if (!(await shrinker.attempt({ ...plan, turns, durationSeconds }))) await shrinker.attempt({ ...plan, turns });
}

async function shrinkTimes(shrinker: Shrinker): Promise<void> {
  for (const at of shrinker.plan.turns.keys()) {
    const { plan } = shrinker;
    const scheduled = plan.turns[at];
    await shrinker.minimize(fc.nat(scheduled.restMs), scheduled.restMs, 6, (restMs) => ({
      ...plan,
      turns: plan.turns.with(at, { ...scheduled, restMs }),
    }));
  }
  const { plan } = shrinker;
  const tenths = Math.ceil(10 * plan.durationSeconds);
  await shrinker.minimize(fc.integer({ min: 1, max: tenths }), tenths, 6, (value) => ({
    ...plan,
    durationSeconds: value === tenths ? plan.durationSeconds : value / 10,
  }));
}

async function shrinkClients(shrinker: Shrinker, { actors }: Workload): Promise<void> {
  const { plan } = shrinker;
  const targets = plan.turns.flatMap((scheduled) => scheduled.targets ?? []).filter((name) => name.startsWith('c'));
  const min = Math.max(actors?.clients.least ?? 1, ...targets.map((name) => Number(name.slice(1)) + 1));
  await shrinker.minimize(fc.integer({ min, max: plan.clients }), plan.clients, 8, (clients) => ({ ...plan, clients }));
}

/**
 * A plan with as few faults, clients, operations and seconds as a bounded search finds, that still fails. `runPlan`
 * runs a plan, and must always answer the same for the same one.
 */
export async function shrink(
  workload: Workload,
  failure: { plan: WholePlan; outcome: PlanOutcome },
  runPlan: (plan: WholePlan) => Promise<PlanOutcome>,
  interrupted: AbortSignal,
): Promise<WholePlan> {
  const shrinker = new Shrinker(failure.plan, failure.outcome, runPlan, interrupted);
  for (let pass = 0, before; pass < mostPasses && shrinker.plan !== before; pass++) {
    before = shrinker.plan;
    await cutTail(shrinker);
    await shrinkFaults(shrinker);
    await shrinkTimes(shrinker);
    await shrinkClients(shrinker, workload);
    await cutTail(shrinker);
    const { plan } = shrinker;
    const simpler = workload.simpler?.(plan.workload);
    if (simpler) await shrinker.minimize(simpler, plan.workload, 30, (steps) => ({ ...plan, workload: steps }));
  }
  return shrinker.plan;
}
