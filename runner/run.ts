import { mkdirSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { junitXml } from '../results/junit.ts';
import { writeRunReport } from '../results/report/write.ts';
import { appendLog, createFolder } from '../results/run-folder.ts';
import type { UnsupportedWorkload } from '../results/run-record.ts';
import type { Workload } from '../workloads/workload.ts';
import { suite, workloads } from '../workloads/workloads.ts';
import { conclude, type JudgedRun } from './conclude.ts';
import { equip } from './equip.ts';
import { perform } from './perform.ts';
import { named, parseSettings, rejectUnknownSettings, type RunRequest } from './request.ts';
import { setupOf } from './setup.ts';
import { type Subject, subjectOf, type Surroundings } from './subject.ts';
import type { Testbed } from './testbed.ts';
import { chooseFaults, singleTrial, suiteTrials } from './trials.ts';

export interface Observer {
  progress(this: void, text: string): void;
  /** A run is judged and saved. */
  finished(judged: JudgedRun): void;
  /** Makes the current run heal, check what it has and clean up, and skips the runs after it. */
  interrupted: AbortSignal;
}

export interface Results {
  /** The run's folder, or the suite's, which holds a folder for each run and a report of them all. */
  dir: string;
  runs: JudgedRun[];
  unsupported: UnsupportedWorkload[];
  /** `false` if an interruption left runs unmade. */
  complete: boolean;
}

async function unsupportedOf(chosen: readonly Workload[], testbed: Testbed): Promise<Workload[]> {
  const seat = await testbed.seat(0);
  const { store } = equip(seat.store, '', () => 0);
  await seat.close();
  return chosen.filter((workload) => workload.unsupported(store).length === workload.judge.guarantees.length);
}

async function publish(dir: string, runs: JudgedRun[], unsupported: UnsupportedWorkload[] = []): Promise<void> {
  await writeFile(join(dir, 'junit.xml'), junitXml(runs.map(({ run }) => run)));
  await writeRunReport(join(dir, 'report.html'), runs, unsupported);
}

/** Runs one workload or the suite. Throws, with a message for the user, if it cannot. */
export async function run(request: RunRequest, observer: Observer): Promise<Results> {
  const chosen = request.workload === undefined ? suite : [named('workload', workloads, request.workload)];
  return runOn(await subjectOf(request), chosen, request, observer);
}

/** `run`, once the names in the request are resolved. */
export async function runOn(
  subject: Subject,
  chosen: readonly Workload[],
  request: RunRequest,
  observer: Observer,
): Promise<Results> {
  // Everything that the user typed is checked before anything is started.
  rejectUnknownSettings([subject.options, ...chosen.map(({ options }) => options)], request);
  const options = new Map(chosen.map((workload) => [workload, parseSettings(workload.options, request)]));
  const faults = chooseFaults(request, subject);
  const single = request.workload === undefined ? undefined : singleTrial(chosen[0], faults, request);
  const dir = createFolder(request.out, `${subject.backend}-${request.workload ?? 'suite'}`);

  let logDirs = [dir];
  const { progress, interrupted } = observer;
  const surroundings: Surroundings = {
    log: (name, text) => logDirs.forEach((logDir) => appendLog(logDir, name, text)),
    progress,
    interrupted,
  };
  let testbed = await subject.open(surroundings);
  try {
    const lacking = await unsupportedOf(chosen, testbed);
    const supported = chosen.filter((workload) => !lacking.includes(workload));
    if (supported.length === 0) {
      throw new Error(
        `this adapter lacks the methods for ${request.workload ?? 'every workload'}; see docs/backends.md`,
      );
    }
    const trials = single ? [single] : suiteTrials(supported, faults, subject.shared);
    const runs: JudgedRun[] = [];
    for (const trial of trials) {
      if (interrupted.aborted && runs.length > 0) break;
      if (!subject.shared && runs.length > 0) testbed = await subject.open(surroundings);
      const assignments = trial.workloads.map((workload) => ({
        workload,
        options: options.get(workload),
        setup: setupOf(request, subject, testbed, workload, trial.faults),
        dir: single ? dir : join(dir, `${workload.name}-${trial.faults[0]?.name ?? 'none'}`),
      }));
      logDirs = assignments.map((assignment) => assignment.dir);
      for (const runDir of logDirs) mkdirSync(runDir, { recursive: true });

      const performed = await perform(assignments, trial.faults, testbed, surroundings);
      const cutShort = interrupted.aborted;
      for (const recorded of performed) {
        progress(`checking ${recorded.setup.workload}`);
        const judged = await conclude(recorded, cutShort);
        await publish(judged.run.dir, [judged]);
        runs.push(judged);
        observer.finished(judged);
      }
    }

    const unsupported = lacking.map(({ name, judge }) => ({ workload: name, guarantees: judge.guarantees }));
    if (!single) await publish(dir, runs, unsupported);
    return { dir, runs, unsupported, complete: runs.length === trials.flatMap((trial) => trial.workloads).length };
  } finally {
    await testbed.close();
  }
}
