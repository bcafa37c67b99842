import { existsSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';

export const packageRoot = (): string => dirname(createRequire(import.meta.url).resolve('fencepost/package.json'));

const leadsTo = (link: string, file: string): boolean => existsSync(link) && realpathSync(link) === file;

/** The words that start this copy of Fencepost from a shell in the current folder. */
export function launcher(): string[] {
  const root = packageRoot();
  const program = join(root, 'dist/bin/fencepost.js');
  for (let folder = process.cwd(); ; folder = dirname(folder)) {
    const installed = leadsTo(join(folder, 'node_modules/fencepost'), root);
    if (installed || folder === root) return ['npx', 'fencepost'];
    if (dirname(folder) === folder) break;
  }
  // npm puts folders of node_modules on the PATH of the commands that it runs, and the user's shell lacks those.
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return folders.some((folder) => leadsTo(join(folder, 'fencepost'), program)) ? ['fencepost'] : ['node', program];
}
