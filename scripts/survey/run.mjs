import { join, resolve } from 'node:path';
import { execaNode } from 'execa';
import { resultIn } from './result.mjs';
import { serverOf } from './servers.mjs';

const root = join(import.meta.dirname, '../..');

/** Runs the command as a user would, with at most `keys` episodes at a time, and returns its result. The run's folder stays. */
export async function runOnce({ library, part, flags, seed }, keys) {
  const { args: ofServer, env } = await serverOf(library, part);
  // A bug's command runs as it is shown, and may need a single key.
  const limit = keys && part !== 'bugs' ? ['--set', `keys=${keys}`] : [];
  const args = [
    'run',
    ...`${flags} --seed ${seed} --out fencepost-runs/survey --json`.split(' '),
    ...ofServer,
    ...limit,
  ];
  const { stdout, stderr } = await execaNode('dist/bin/fencepost.js', args, {
    cwd: root,
    env,
    reject: false,
    ipc: false,
  });
  if (stdout === '') throw new Error(stderr);
  return resultIn(resolve(root, JSON.parse(stdout).dir), part === 'bugs');
}
