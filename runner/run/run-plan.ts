import { mkdirSync } from 'node:fs';
import type { History } from '../../checker/history/history.ts';
import { readHistory } from '../../checker/history/read.ts';
import { accept } from '../../results/gate/expectations.ts';
import { savePlan, saveRecord } from '../../results/store/run-folder.ts';
import type { SavedRun } from '../../results/store/run-record.ts';
import { workloadNamed } from '../catalogue.ts';
import type { RunSpec } from '../spec/run-spec.ts';
import { withScenarios } from './again.ts';
import { judgeRun } from './judge-run.ts';
import { malfunctionsOf } from './malfunction.ts';
import type { Plan } from './plan.ts';
import type { PlannedRun, RecordedRun } from './recording/run.ts';
import { setupOf, type Surroundings } from './setup.ts';

/** A plan, the spec of the one run that it makes, and the folder for that run. `replay` loads the first two. */
export interface Trial {
  spec: RunSpec;
  plan: Plan;
  dir: string;
  /** From 2, for a run that is made again because a fault did not land. */
  attempt?: number;
}

export interface JudgedRun {
  trial: Trial;
  run: SavedRun;
  history: History;
  /** Whether a user's adapter broke its side of the contract. */
  malfunctioned: boolean;
}

/** Starts the clients, lets them work under the plan's faults, and stops them. The history is then on the disk. */
export type Perform = (planned: PlannedRun) => Promise<RecordedRun>;

/** Starts, runs, saves and judges one plan. */
export async function runPlan(trial: Trial, surroundings: Surroundings, perform: Perform): Promise<JudgedRun> {
  const { spec, plan, dir } = trial;
  const [{ name, options, timing }] = spec.workloads;

  // These are saved first, so that a run which is killed can still be judged and replayed.
  const setup = setupOf(trial, surroundings);
  mkdirSync(dir, { recursive: true });
  saveRecord(dir, setup);
  savePlan(dir, plan);

  const recorded = await perform({ workload: workloadNamed(name), options, timing, setup, plan, dir });

  // The judge reads what was saved, as `check` would.
  const history = await readHistory(recorded.history.path);
  const malfunctions = malfunctionsOf(recorded.connections);
  const judged = await judgeRun(recorded, history, malfunctions, spec);
  const record = accept(withScenarios(judged, history, spec, dir), spec.expectations);
  saveRecord(dir, record);
  return { trial, run: { record, dir }, history, malfunctioned: malfunctions.length > 0 };
}
