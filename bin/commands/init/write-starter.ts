import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellLine } from '../../../results/render/wording.ts';
import { launcher } from '../../../runner/spec/launcher.ts';
import type { Starter } from './starters.ts';

const scriptName = 'run.sh';

/** The shell commands that build and run a starter. The build prints to standard error, to keep `--json` clean. */
function commandsOf({ folder, build, flags }: Starter): string[] {
  const run = shellLine([...launcher(), 'run', ...flags, '--workload', 'election']);
  return build.length === 0 ? [run] : [`(${[['cd', folder], ...build].map(shellLine).join(' && ')}) >&2`, run];
}

/** Writes a starter and its script, and returns what to tell the user. It writes all of the files or none. */
export function writeStarter(starter: Starter): string {
  const { folder } = starter;
  const commands = commandsOf(starter);
  const script = `#!/bin/sh
# Any arguments go to \`fencepost run\`.
set -e
cd "$(dirname "$0")/.."
${commands.join('\n')} "$@"
`;
  const files = Object.entries({ ...starter.files, [scriptName]: script });
  const paths = files.map(([name]) => join(folder, name));

  const taken = paths.find((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken) throw new Error(`${taken} already exists, so nothing was written; move it away to start again`);
  const created = mkdirSync(folder, { recursive: true });
  try {
    for (const [name, text] of files) {
      writeFileSync(join(folder, name), text, { flag: 'wx', mode: name === scriptName ? 0o777 : 0o666 });
    }
  } catch (error) {
    for (const path of created ? [created] : paths) rmSync(path, { recursive: true, force: true });
    throw new Error(`could not write to ${folder}, so nothing was written: ${(error as Error).message}`);
  }

  return [
    'Wrote',
    ...paths.map((path) => `  ${path}`),
    '',
    `It runs as it is, with ${join(folder, scriptName)} or with`,
    `  ${commands.join(' && ')}`,
    '',
    `Then change ${paths[0]} so that it ${starter.flags.includes('--program') ? 'starts your own program' : 'uses your lock as your application does'}.`,
  ].join('\n');
}
