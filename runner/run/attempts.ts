import { didLand, flawsOf } from '../../results/gate/gate.ts';
import { setAside } from '../../results/store/run-folder.ts';
import type { RunRecord } from '../../results/store/run-record.ts';
import { drawPlan, type Plan } from './plan.ts';
import type { JudgedRun, Trial } from './run-plan.ts';
import type { Runner } from './runner.ts';

const mostAttempts = 3;

/**
 * A violation is never tried again, since the next attempt might not show it. Nor is a malfunction, which ends a run
 * before its fault can land. Episodes have already been repeated one by one.
 */
const deservesAnotherAttempt = (record: RunRecord): boolean =>
  record.verdict !== 'violation' &&
  !record.interrupted &&
  !record.episodes &&
  flawsOf(record).some(({ kind }) => kind === 'fault-missed' || kind === 'no-fault-landed');

export const redraw = ({ spec }: Trial, attempt: number): Plan => drawPlan(spec, attempt);

/** Runs trials, and again those whose fault did not land. `planOf` gives the plan of a further attempt. */
export async function runUntilLanded(
  trials: readonly Trial[],
  runner: Runner,
  planOf: (trial: Trial, attempt: number) => Plan,
  note: (text: string) => void,
): Promise<JudgedRun[]> {
  const final: JudgedRun[] = [];
  for (let attempt = 1; trials.length > 0; attempt++) {
    const again: Trial[] = [];
    for (const judged of await runner.run(trials)) {
      const { trial, run, malfunctioned } = judged;
      if (attempt === mostAttempts || malfunctioned || !deservesAnotherAttempt(run.record)) {
        final.push(judged);
        continue;
      }
      const { workload, nemesis } = run.record;
      const missed = nemesis.used.filter((fault) => !didLand(run.record, fault)).join(', ');
      note(`${workload}: ${missed} did not land; attempt ${attempt + 1} of ${mostAttempts} follows`);
      setAside(trial.dir, `attempt-${attempt}`);
      again.push({ ...trial, plan: planOf(trial, attempt + 1), attempt: attempt + 1 });
    }
    trials = again;
  }
  return final;
}
