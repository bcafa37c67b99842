import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { setAside } from '../../results/store/run-folder.ts';
import type { RunViolation } from '../../results/store/run-record.ts';
import type { RunContext } from '../../cluster/testbed.ts';
import { workloadNamed } from '../catalogue.ts';
import type { JudgedRun, Trial } from '../run/run-plan.ts';
import type { Runner } from '../run/runner.ts';
import type { Search } from './search.ts';
import { type PlanOutcome, Shrinker } from './shrink.ts';

const isSameKind = (one: RunViolation, other: RunViolation): boolean =>
  one.guarantee === other.guarantee && one.anomaly === other.anomaly && one.accepted === other.accepted;

const endMsOf = ({ story }: RunViolation): number => Math.max(...story.map(({ time = 0 }) => time / 1e6));

/** A smaller run counts only if it shows a violation of each kind in `toKeep`, accepted or new as it was before. */
function outcomeOf({ run: { record }, history }: JudgedRun, toKeep: readonly RunViolation[]): PlanOutcome {
  const firstEndsMs = toKeep.map((kept) =>
    Math.min(...record.violations.filter((it) => isSameKind(it, kept)).map(endMsOf)),
  );
  const startsMs: number[] = [];
  for (const { start } of faultWindows(history.marks)) {
    startsMs[(start.value as { id: number }).id - 1] = start.time! / 1e6;
  }
  return {
    brokenAtMs: firstEndsMs.includes(Infinity) ? undefined : Math.max(...firstEndsMs),
    startsMs,
    operations: history.operations.length,
  };
}

/**
 * Proposes ever smaller plans that keep a simulated run's violations. The last is the smallest again, in the run's own
 * folder, from which the run moves to `original`.
 */
function shrinkSearch(failed: JudgedRun, toKeep: readonly RunViolation[], interrupted: AbortSignal): Search {
  const { spec, plan, dir } = failed.trial;
  const [{ name, timing }] = spec.workloads;
  const scratch = join(dir, 'shrinking');
  let outcome = outcomeOf(failed, toKeep);
  const { faults, clients, violations } = failed.run.record;
  const broken = [...new Set(violations.map(({ guarantee }) => guarantee))];
  const shrunkFrom = { faults, clients, operations: outcome.operations, broken };

  function* trials(): Generator<Trial[], undefined> {
    const shrinker = new Shrinker(plan, outcome, workloadNamed(name), timing);
    const tries = shrinker.tries();
    for (let tried = tries.next(); !tried.done && !interrupted.aborted; tried = tries.next(outcome)) {
      yield [{ spec, plan: tried.value, dir: scratch }];
      rmSync(scratch, { recursive: true });
    }
    if (!shrinker.smallest) return;
    setAside(dir, 'original');
    yield [{ spec, plan: { ...shrinker.smallest, shrunkFrom }, dir }];
  }
  const proposed = trials();
  return {
    next: () => proposed.next().value ?? [],
    saw(judged) {
      // A run that kept faults, none of which landed, would mislead its reader about the cause.
      const misleads = judged.trial.plan.faults.length > 0 && judged.run.record.faults === 0;
      outcome = { ...outcomeOf(judged, toKeep), ...(misleads && { brokenAtMs: undefined }) };
    },
  };
}

/** The smallest form of a simulated run that has a new violation, with the accepted ones still beside it. */
export async function shrunk(
  failed: JudgedRun,
  runner: Runner,
  { progress, interrupted }: Pick<RunContext, 'progress' | 'interrupted'>,
): Promise<JudgedRun> {
  const { violations, workload, episodes } = failed.run.record;
  const violation = violations.find(({ accepted }) => accepted === undefined);
  // An episode is as small as a run can be.
  if (!violation || episodes || !workloadNamed(workload).faults) return failed;
  const toKeep = [violation, ...violations.filter(({ accepted }) => accepted !== undefined)];
  const search = shrinkSearch(failed, toKeep, interrupted);
  // Each try runs to its end, since one that was cut short would not repeat.
  const unwatched = { progress: () => progress('shrinking the failure'), interrupted: new AbortController().signal };
  let kept = failed;
  for (let trials; (trials = await search.next()).length > 0;) {
    const [judged] = await runner.run(trials, unwatched);
    search.saw(judged);
    if (judged.trial.dir === failed.trial.dir) kept = judged;
  }
  return kept;
}
