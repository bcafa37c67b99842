import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { migratePlan, migrateRun, migrateSuite, oldFormat, type OldRun } from './migration.ts';
import { files } from './run-folder.ts';
import { type Batch, runFormat, type RunRecord, type RunSetup, type SuiteRecord } from './run-record.ts';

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
    const content = JSON.parse(new TextDecoder().decode(await readFile(file))) as Content & { format: number };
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
  const suite = await readJson<Omit<SuiteRecord, 'format'>>(join(dir, files.suite), suiteShape);
  return suite.format === oldFormat ? migrateSuite(suite) : (suite as SuiteRecord);
}

interface Found {
  runs: Map<string, { dir: string; record: RunSetup | RunRecord }>;
  suites: Map<string, { dir: string; record: SuiteRecord }>;
}

/** Keyed by content, since an uploaded `latest` link arrives as a second copy of its folder. */
async function search(dir: string, found: Found, visited = new Set<string>()): Promise<void> {
  const real = await realpath(dir);
  if (visited.has(real)) return;
  visited.add(real);
  if (existsSync(join(dir, files.run))) {
    const record = await readRunFile(dir);
    const identity = JSON.stringify([record.startedAt, record.command]);
    if (!found.runs.has(identity)) found.runs.set(identity, { dir, record });
    return;
  }
  if (existsSync(join(dir, files.suite))) {
    const record = await readSuiteFile(dir);
    found.suites.set(JSON.stringify(record), { dir, record });
  }
  const entries = await readdir(dir, { withFileTypes: true });
  const folders = entries.filter((entry) => entry.isDirectory() && entry.name !== 'node_modules');
  // A link is followed only to a run or a suite, since any other could lead over the whole disk.
  const links = entries.filter(
    (entry) =>
      entry.isSymbolicLink() && [files.run, files.suite].some((file) => existsSync(join(dir, entry.name, file))),
  );
  for (const { name } of folders) await search(join(dir, name), found, visited);
  for (const { name } of links) await search(await realpath(join(dir, name)), found, visited);
}

/** Follows links now, since `latest` leads elsewhere as soon as a report or another run has its folder. */
async function pinned(dir: string): Promise<string> {
  const real = await realpath(dir);
  return real === resolve(dir) ? dir : real;
}

function gapsIn(suites: readonly { dir: string; record: SuiteRecord }[]): string[] {
  const gaps = suites.flatMap(({ dir, record }) => [
    ...(record.complete ? [] : [`${dir} did not run to its end`]),
    ...record.runs.filter((run) => !existsSync(join(dir, run, files.run))).map((run) => `${dir} has lost ${run}`),
  ]);
  const records = suites.map(({ record }) => record);
  for (const { request, shard } of records) {
    const kin = records.filter((other) => other.request === request && other.shard.count === shard.count);
    const mixed = kin.length < records.length ? ` of the suite ${request}` : '';
    for (let index = 1; index <= shard.count; index++) {
      if (!kin.some((other) => other.shard.index === index))
        gaps.push(`shard ${index}/${shard.count}${mixed} is missing`);
    }
  }
  return [...new Set(gaps)];
}

export interface SavedRuns extends Pick<Batch, 'runs' | 'unsupported' | 'gaps'> {
  /** The runs that were killed before they were judged. */
  unfinished: { dir: string; record: RunSetup }[];
  required: string[];
  discarded: number;
  /** The folders of the suites that left seeds untried because of a violation. */
  stoppedEarly: string[];
}

/** Every run in or below the folders, in the order in which they began, and what is missing among them. */
export async function findRuns(dirs: readonly string[]): Promise<SavedRuns> {
  const found: Found = { runs: new Map(), suites: new Map() };
  for (const dir of dirs) {
    const here: Found = { runs: new Map(), suites: new Map() };
    await pinned(dir)
      .then((start) => search(start, here))
      .catch((error: NodeJS.ErrnoException) => {
        throw error.code ? new Error(`cannot read the folder ${dir} (${error.code})`) : error;
      });
    if (here.runs.size + here.suites.size === 0)
      throw new Error(`${dir} holds no run; give a folder that \`run\` saved`);
    for (const [identity, run] of here.runs) found.runs.set(identity, run);
    for (const [identity, suite] of here.suites) found.suites.set(identity, suite);
  }

  const suites = [...found.suites.values()];
  const all = [...found.runs.values()].sort((a, b) => a.record.startedAt.localeCompare(b.record.startedAt));
  const unsupported = new Map(suites.flatMap(({ record }) => record.unsupported.map((one) => [one.workload, one])));
  const unfinished = all.filter(({ record }) => !('verdict' in record));
  return {
    runs: all.flatMap(({ dir, record }) => ('verdict' in record ? [{ dir, record }] : [])),
    unsupported: [...unsupported.values()],
    stoppedEarly: suites.flatMap(({ dir, record }) => (record.stoppedEarly ? dir : [])),
    unfinished,
    required: [...new Set(suites.flatMap(({ record }) => record.required ?? []))],
    discarded: suites.reduce((sum, { record }) => sum + (record.discarded ?? 0), 0),
    gaps: gapsIn(suites),
  };
}

export async function readPlan(dir: string): Promise<unknown> {
  const file = join(dir, files.plan);
  const run = await readJson<OldRun>(join(dir, files.run), setupShape);
  try {
    const saved: unknown = JSON.parse(await readFile(file, 'utf8'));
    const plan = run.format === oldFormat ? migratePlan(saved, run) : saved;
    return z.looseObject({ turns: z.array(z.looseObject({})) }).parse(plan);
  } catch (cause) {
    throw new Error(`${file} is missing or damaged, so only the run's seed can repeat it`, { cause });
  }
}
