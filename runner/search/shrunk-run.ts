import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { setAside } from '../../results/store/run-folder.ts';
import type { RunViolation } from '../../results/store/run-record.ts';
import type { RunContext } from '../../cluster/testbed.ts';
import { workloadNamed } from '../catalogue.ts';
import type { Plan } from '../run/plan.ts';
import type { JudgedRun } from '../run/run-plan.ts';
import type { Runner } from '../run/runner.ts';
import { type PlanOutcome, shrink } from './shrink.ts';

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
 * The smallest form of a simulated run that has a new violation, with the accepted ones still beside it. It takes the
 * run's folder, and the run moves to `original`.
 */
export async function shrunk(
  failed: JudgedRun,
  runner: Runner,
  { progress, interrupted }: Pick<RunContext, 'progress' | 'interrupted'>,
): Promise<JudgedRun> {
  const { spec, plan, dir } = failed.trial;
  const workload = workloadNamed(spec.workloads[0].name);
  // Each try runs to its end, since one that was cut short would not repeat.
  const unwatched = { progress: () => progress('shrinking the failure'), interrupted: new AbortController().signal };
  const rerun = async (plan: Plan, dir: string) => (await runner.run([{ spec, plan, dir }], unwatched))[0];
  const { violations, faults } = failed.run.record;
  const violation = violations.find(({ accepted }) => accepted === undefined);
  if (!violation || !workload.underFaults) return failed;
  const toKeep = [violation, ...violations.filter(({ accepted }) => accepted !== undefined)];
  const { clients, durationSeconds } = failed.run.record;
  const whole = { ...plan, clients, durationSeconds };
  const scratch = join(dir, 'shrinking');
  async function runPlan(candidate: Plan): Promise<PlanOutcome> {
    try {
      const judged = await rerun(candidate, scratch);
      // A run that kept faults, none of which landed, would mislead its reader about the cause.
      const misleads = candidate.turns.length > 0 && judged.run.record.faults === 0;
      return { ...outcomeOf(judged, toKeep), ...(misleads && { brokenAtMs: undefined }) };
    } finally {
      rmSync(scratch, { recursive: true });
    }
  }
  const outcome = outcomeOf(failed, toKeep);
  const smallest = await shrink(workload, { plan: whole, outcome }, runPlan, interrupted);
  if (smallest === whole) return failed;
  setAside(dir, 'original');
  const broken = [...new Set(violations.map(({ guarantee }) => guarantee))];
  return rerun({ ...smallest, shrunkFrom: { faults, clients, operations: outcome.operations, broken } }, dir);
}
