import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratch } from '../testing/cli.ts';

const checkout = fileURLToPath(new URL('..', import.meta.url));

export const tool = (name) => join(checkout, 'node_modules/.bin', name);

/** A user's project with the built package installed and these files in it. It lasts until the current test ends. */
export function project(files = {}) {
  const folder = scratch();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(checkout, join(folder, 'node_modules/fencepost'));
  symlinkSync(join(checkout, 'node_modules/vitest'), join(folder, 'node_modules/vitest'));
  for (const [name, text] of Object.entries({ 'package.json': '{"type":"module"}', ...files })) {
    writeFileSync(join(folder, name), text);
  }
  return folder;
}
