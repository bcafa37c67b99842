import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Violation } from '../../checker/judgement.ts';
import { setAside } from '../../results/store/run-folder.ts';
import type { JudgedRun } from '../execute/conclude.ts';
import type { Plan } from '../execute/plan.ts';
import type { Assignment } from '../execute/recording/run.ts';
import { type Outcome, shrink } from './shrink.ts';

/** Makes the failed run again in a folder, on a fresh simulation, with another plan. */
export type Rerun = (plan: Plan, dir: string) => Promise<JudgedRun>;

/** A smaller failure must be the same one, and not one that is accepted. */
function outcomeOf({ run: { record }, history }: JudgedRun, { guarantee, anomaly }: Violation): Outcome {
  const ends = record.violations
    .filter((it) => it.guarantee === guarantee && it.anomaly === anomaly && it.accepted === undefined)
    .map(({ story }) => Math.max(...story.map(({ time = 0 }) => time / 1e6)));
  return {
    brokenAtMs: ends.length > 0 ? Math.min(...ends) : undefined,
    startsMs: history.marks.filter(({ f }) => f === 'start').map(({ time }) => time! / 1e6),
    operations: history.operations.length,
  };
}

/** The smallest form of a simulated run that has a new violation. It takes the run's folder, and the run moves to `original`. */
export async function shrunk(
  failed: JudgedRun,
  { workload, plan, setup, dir }: Assignment,
  rerun: Rerun,
  interrupted: AbortSignal,
): Promise<JudgedRun> {
  const { violations, faults } = failed.run.record;
  const violation = violations.find(({ accepted }) => accepted === undefined);
  if (!violation || !workload.underFaults) return failed;
  const { clients, durationSeconds } = setup;
  const whole = { ...plan, clients, durationSeconds };
  const scratch = join(dir, 'shrinking');
  async function rehearse(candidate: Plan): Promise<Outcome> {
    mkdirSync(scratch);
    try {
      return outcomeOf(await rerun(candidate, scratch), violation!);
    } finally {
      rmSync(scratch, { recursive: true });
    }
  }
  const outcome = outcomeOf(failed, violation);
  const smallest = await shrink(workload, { plan: whole, outcome }, rehearse, interrupted);
  if (smallest === whole) return failed;
  setAside(dir, 'original');
  const broken = [...new Set(violations.map(({ guarantee }) => guarantee))];
  return rerun({ ...smallest, shrunkFrom: { faults, clients, operations: outcome.operations, broken } }, dir);
}
