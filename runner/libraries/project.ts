import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shellLine } from '../../results/render/wording.ts';
import { packageRoot } from '../spec/launcher.ts';
import type { RunRequest } from '../spec/request.ts';
import type { Release } from './manifest.ts';
import { go } from './toolchains/go.ts';
import { java } from './toolchains/java.ts';
import { node } from './toolchains/node.ts';
import { python } from './toolchains/python.ts';
import type { Toolchain } from './toolchains/toolchain.ts';

export const toolchainOf = ({ library }: Release): Toolchain => ({ node, python, go, java })[library.language];

/** The files of an ordinary project that runs a release, by their names. The adapter comes first. */
export function projectOf(release: Release): Record<string, string> {
  const toolchain = toolchainOf(release);
  const { adapter, bridge } = toolchain;
  return {
    [adapter]: readFileSync(join(release.library.folder, release.adapter ?? adapter), 'utf8'),
    ...(bridge && { [basename(bridge)]: readFileSync(join(packageRoot(), bridge), 'utf8') }),
    ...toolchain.projectFiles(release.dependencies),
  };
}

/** The part of a request that selects the project which was built in `folder`. */
export function adapterIn(folder: string, release: Release): Pick<RunRequest, 'adapter' | 'adapterCommand'> {
  const entry = toolchainOf(release).entry(folder);
  return 'module' in entry ? { adapter: entry.module } : { adapterCommand: shellLine(entry.command) };
}
