import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { RunnableCode } from '../../clients/spec.ts';
import { shellLine } from '../../results/render/wording.ts';
import { packageRoot } from '../spec/launcher.ts';
import type { Release } from './manifest.ts';

/** The files of an ordinary project that runs a release, by their names. The adapter comes first. */
export function projectOf(release: Release): Record<string, string> {
  const { toolchain } = release;
  const { adapter, bridge } = toolchain;
  return {
    [adapter]: readFileSync(join(release.library.folder, release.adapter ?? adapter), 'utf8'),
    ...(bridge && { [basename(bridge)]: readFileSync(join(packageRoot(), bridge), 'utf8') }),
    ...toolchain.projectFiles(release.dependencies, release.oldestToolchain),
  };
}

/** The adapter of the project which was built in `folder`. */
export function codeIn(folder: string, release: Release): RunnableCode {
  const entry = release.toolchain.entry(folder);
  return 'module' in entry
    ? { kind: 'module', path: entry.module }
    : { kind: 'command', command: shellLine(entry.command) };
}
