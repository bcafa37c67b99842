import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shellLine } from '../../../results/render/wording.ts';
import { launcher } from '../../../runner/spec/launcher.ts';
import type { Starter } from './starters.ts';

/** Copies a starter into `folder`, and answers what to tell the user. If any of its files exists, it writes none. */
export function writeStarter(folder: string, starter: Starter): string {
  const run = [...launcher(), 'run', ...starter.flags(folder), '--workload', 'election'];
  const commands = (starter.build ? [starter.build(folder), run] : [run]).map(shellLine);
  const script = [
    '#!/bin/sh',
    '# Any arguments go to `fencepost run`.',
    'set -e',
    'cd "$(dirname "$0")/.."',
    ...commands,
  ];
  const scriptPath = join(folder, 'run.sh');
  const files = [
    ...starter.files.map((source) => ({
      path: join(folder, basename(source)),
      text: readFileSync(new URL(source, import.meta.resolve('fencepost/package.json')), 'utf8'),
      mode: 0o666,
    })),
    { path: scriptPath, text: `${script.join('\n')} "$@"\n`, mode: 0o777 },
  ];

  mkdirSync(folder, { recursive: true });
  const taken = files.find(({ path }) => lstatSync(path, { throwIfNoEntry: false }));
  if (taken) throw new Error(`${taken.path} already exists, so nothing was written; move it away to start again`);
  for (const { path, text, mode } of files) writeFileSync(path, text, { flag: 'wx', mode });

  return [
    'Wrote',
    ...files.map(({ path }) => `  ${path}`),
    '',
    `It runs as it is, with ${scriptPath} or with`,
    `  ${commands.join(' && ')}`,
    '',
    `Then put your own lock into ${files[0].path}. Its comments say how.`,
  ].join('\n');
}
