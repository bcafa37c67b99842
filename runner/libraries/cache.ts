import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { missingPrograms } from '../../adapters/programs.ts';
import type { RunContext } from '../../cluster/testbed.ts';
import type { Release } from './manifest.ts';
import { projectOf, toolchainOf } from './project.ts';

/** Whoever waits for a build. */
export type BuildObserver = Pick<RunContext, 'progress' | 'note' | 'interrupted'>;

const linesShown = 15;

function cacheFolder(): string {
  const { FENCEPOST_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(FENCEPOST_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'fencepost'), 'libraries');
}

/** Runs one command of a build. If it fails, the error's `details` are the end of its output. */
async function runStep([program, ...args]: readonly string[], cwd: string, label: string, observer: BuildObserver) {
  const child = spawn(program, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'], signal: observer.interrupted });
  let lines: string[] = [];
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      lines = [...lines, ...text.split('\n').filter((line) => line.trim())].slice(-linesShown);
      observer.progress(`${label}: ${lines.at(-1)?.slice(0, 60) ?? ''}`);
    });
  }
  const [code] = await once(child, 'close');
  if (code === 0) return;
  const message = `could not fetch or build ${label}: ${program} failed. Check that this version exists, and has the API that the adapter uses. It printed:`;
  throw Object.assign(new Error(message), { details: lines });
}

/**
 * Answers the folder in which a release is built, and builds it first if need be. The folder's name is a hash of all that
 * goes into it, and it appears only when the build has succeeded, so the cache never holds a broken or outdated one.
 */
export async function built(release: Release, observer: BuildObserver): Promise<string> {
  const { programs, build } = toolchainOf(release);
  const files = projectOf(release);
  const hash = createHash('sha256')
    .update(JSON.stringify([files, build]))
    .digest('hex');
  const folder = join(cacheFolder(), `${release.library.name}-${hash.slice(0, 16)}`);
  if (existsSync(folder)) return folder;

  const label = `${release.library.name} ${release.version}`;
  const [missing] = await missingPrograms(programs);
  if (missing) throw new Error(`${label} needs ${missing.what} (${missing.install})`);
  observer.note(`fetching and building ${label}, once, in ${cacheFolder()}`);
  mkdirSync(cacheFolder(), { recursive: true });
  const draft = mkdtempSync(`${folder}.building-`);
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(draft, name), text);
    for (const step of build) await runStep(step, draft, label, observer);
    // Another process may have finished the same build meanwhile.
    if (!existsSync(folder)) renameSync(draft, folder);
    return folder;
  } finally {
    rmSync(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}
