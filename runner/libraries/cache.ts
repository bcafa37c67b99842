import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { ProcessTree } from '../../adapters/processes/tree.ts';
import type { RunContext } from '../../cluster/testbed.ts';
import { shellLine } from '../../results/render/wording.ts';
import { installedToolchain } from './installed.ts';
import { labelOf, type Release } from './manifest.ts';
import { projectOf } from './project.ts';

/** Whoever waits for a build. */
export type BuildObserver = Pick<RunContext, 'progress' | 'note' | 'interrupted'>;

export const unobserved: BuildObserver = { progress() {}, note() {}, interrupted: new AbortController().signal };

const linesShown = 15;

function cacheFolder(): string {
  const { FENCEPOST_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(FENCEPOST_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'fencepost'), 'libraries');
}

/** Waits until a build has ended or is interrupted, and returns the end of its output. */
async function outputOf(build: ProcessTree, label: string, { progress, interrupted }: BuildObserver) {
  let lines: string[] = [];
  build.leader.stdin.end();
  for (const stream of [build.leader.stdout, build.leader.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      lines = [...lines, ...text.split('\n').filter((line) => line.trim())].slice(-linesShown);
      progress(`${label}: ${lines.at(-1)?.slice(0, 60) ?? ''}`);
    });
  }
  try {
    await once(build.leader, 'close', { signal: interrupted });
    return lines;
  } catch (error) {
    throw interrupted.aborted ? new Error(`the build of ${label} was interrupted`) : error;
  } finally {
    await build.kill();
    await build.ended;
  }
}

/**
 * Returns the folder in which a release is built, and builds it first if need be. The folder's name is a hash of all that
 * goes into it, and it appears only when the build has succeeded, so the cache never holds a broken or outdated one.
 */
export async function built(release: Release, observer: BuildObserver): Promise<string> {
  const { library, toolchain } = release;
  const { version, bin } = await installedToolchain(release);
  const files = projectOf(release);
  const inputs = JSON.stringify([files, toolchain.build, version, process.platform, process.arch]);
  const name = `${library.name}-${createHash('sha256').update(inputs).digest('hex').slice(0, 16)}`;
  const cache = cacheFolder();
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;

  const label = labelOf(release);
  observer.note(`fetching and building ${label}, once, in ${cache}`);
  mkdirSync(cache, { recursive: true });
  // It holds the project and the toolchain's temporary files, and goes with the build's processes however they end.
  const draft = mkdtempSync(`${folder}.building-`);
  try {
    const cwd = join(draft, name);
    mkdirSync(cwd);
    for (const [file, text] of Object.entries(files)) writeFileSync(join(cwd, file), text);
    const script = [...toolchain.build, ['mv', cwd, cache]].map(shellLine).join(' && ');
    const env = { ...process.env, TMPDIR: draft, PATH: [bin, process.env.PATH].filter(Boolean).join(delimiter) };
    const build = new ProcessTree(['/bin/sh', '-c', script], { cwd, env, files: () => [draft] });
    const details = await outputOf(build, label, observer);
    // `mv` fails if another process has finished the same build meanwhile, and that one serves as well.
    if (existsSync(folder)) return folder;
    const doubt = `That release may not exist, need a newer ${toolchain.name}, or lack an API that the adapter uses. `;
    const failure = `could not fetch or build ${label} with ${toolchain.name} ${version}. `;
    const message = `${failure}${release.version === library.version ? '' : doubt}The build printed:`;
    throw Object.assign(new Error(message), { details });
  } finally {
    rmSync(draft, { recursive: true, force: true, maxRetries: 3 });
  }
}
