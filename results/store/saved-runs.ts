import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { textOf } from '../../checker/history/text.ts';
import { migratePlan } from './migration/plan.ts';
import { migrateRun, migrateSuite, oldFormat, type OldRun } from './migration.ts';
import { files } from './run-folder.ts';
import { runFormat, type RunRecord, type RunSetup, type SuiteRecord } from './run-record.ts';

const strings = z.array(z.string());
const setupShape = z.looseObject({
  workload: z.string(),
  model: z.string(),
  startedAt: z.string(),
  command: strings,
  nemesis: z.looseObject({ used: strings, requested: strings }),
});
const suiteShape = z.looseObject({
  request: z.string(),
  shard: z.object({ index: z.int().positive(), count: z.int().positive() }),
  runs: strings,
});

async function readJson<Content>(file: string, shape: z.ZodType): Promise<Content & { format: number }> {
  try {
    const content = JSON.parse(textOf(await readFile(file))) as Content & { format: number };
    if (content.format !== runFormat && content.format !== oldFormat) {
      throw new Error(`it has the format ${content.format}, and this Fencepost reads ${oldFormat} and ${runFormat}`);
    }
    if (!shape.safeParse(content).success) throw new Error('Fencepost did not write it as it is');
    return content;
  } catch (error) {
    throw new Error(`cannot open ${file}: ${(error as Error).message}`, { cause: error });
  }
}

/** The folder's `run.json`, which has no verdict if the run was killed. */
export async function readRunFile(dir: string): Promise<RunSetup | RunRecord> {
  const run = await readJson<OldRun>(join(dir, files.run), setupShape);
  return run.format === oldFormat ? migrateRun(run) : (run as RunSetup);
}

async function readSuiteFile(dir: string): Promise<SuiteRecord> {
  const suite = await readJson<SuiteRecord>(join(dir, files.suite), suiteShape);
  const readRun = (name: string) => readRunFile(join(dir, name));
  return (suite.format as number) === oldFormat ? migrateSuite(suite, readRun) : suite;
}

export interface SavedSuite {
  dir: string;
  record: SuiteRecord;
}

/** A run's folder, and the suite that it lies in. */
export interface FoundRun<Record = RunSetup | RunRecord> {
  dir: string;
  record: Record;
  suite?: SavedSuite;
}

/** Every run and suite in or below a folder. */
async function* search(dir: string, visited: Set<string>, suite?: SavedSuite): AsyncIterable<FoundRun | SavedSuite> {
  const real = await realpath(dir);
  if (visited.has(real)) return;
  visited.add(real);
  if (existsSync(join(dir, files.run))) return yield { dir, record: await readRunFile(dir), suite };
  if (existsSync(join(dir, files.suite))) yield (suite = { dir, record: await readSuiteFile(dir) });
  const entries = await readdir(dir, { withFileTypes: true });
  const folders = entries.filter((entry) => entry.isDirectory() && entry.name !== 'node_modules');
  // A link is followed only to a run or a suite, since any other could lead over the whole disk.
  const links = entries.filter(
    (entry) =>
      entry.isSymbolicLink() && [files.run, files.suite].some((file) => existsSync(join(dir, entry.name, file))),
  );
  for (const { name } of folders) yield* search(join(dir, name), visited, suite);
  for (const { name } of links) yield* search(await realpath(join(dir, name)), visited, suite);
}

/** Every run and suite in or below the folders, each once: an uploaded `latest` link arrives as a copy of its folder. */
export async function findRuns(dirs: readonly string[]): Promise<{ runs: FoundRun[]; suites: SavedSuite[] }> {
  const [runs, suites] = [new Map<string, FoundRun>(), new Map<string, SavedSuite>()];
  for (const dir of dirs) {
    let isEmpty = true;
    try {
      // Links are followed now, since `latest` leads elsewhere as soon as a report or another run has its folder.
      const real = await realpath(dir);
      for await (const found of search(real === resolve(dir) ? dir : real, new Set())) {
        isEmpty = false;
        if ('suite' in found) {
          const identity = JSON.stringify([found.record.startedAt, found.record.command]);
          if (!runs.has(identity) || (found.suite && !runs.get(identity)!.suite)) runs.set(identity, found);
        } else suites.set(JSON.stringify(found.record), found as SavedSuite);
      }
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw code ? new Error(`cannot read the folder ${dir} (${code})`) : error;
    }
    if (isEmpty) throw new Error(`${dir} holds no run; give a folder that \`run\` saved`);
  }
  const inOrder = [...runs.values()].sort((a, b) => a.record.startedAt.localeCompare(b.record.startedAt));
  return { runs: inOrder, suites: [...suites.values()] };
}

export async function readPlan(dir: string): Promise<unknown> {
  const file = join(dir, files.plan);
  const run = await readJson<OldRun>(join(dir, files.run), setupShape);
  try {
    const saved: unknown = JSON.parse(await readFile(file, 'utf8'));
    const plan = run.format === oldFormat ? migratePlan(saved, run) : saved;
    return z
      .looseObject({
        clients: z.int(),
        duration: z.string(),
        faults: z.array(z.looseObject({ fault: z.string(), hold: z.string() })),
      })
      .parse(plan);
  } catch (cause) {
    throw new Error(`${file} is missing or damaged, so only the run's seed can repeat it`, { cause });
  }
}
