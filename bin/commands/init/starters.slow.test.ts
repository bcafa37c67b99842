import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { missingPrograms } from '../../../adapters/programs.ts';
import { fencepost, jsonLines, scratch } from '../../../testing/cli.ts';
import { needs } from '../../../testing/needs.ts';

test.for([
  ['node', 'node'],
  ['python', 'python3'],
  ['go', 'go'],
  ['java', 'javac'],
])('the %s starter passes as it is', async ([language, tool], context) => {
  needs(tool, (await missingPrograms({ [tool]: tool })).length === 0)(context);
  const cwd = scratch();
  expect((await fencepost(['init', language], { cwd })).exitCode).toBe(0);

  const shorter = ['--duration', '1', ...(language === 'node' ? [] : ['--nemesis', 'client-crash', '--set', 'keys=1'])];
  const script = join(cwd, `fencepost-${language}/run.sh`);
  const { exitCode, stdout, stderr } = await execa(script, [...shorter, '--seed', '1', '--json'], { reject: false });
  expect(exitCode, stdout + stderr).toBe(0);
  expect(jsonLines(stdout)[0].guarantees).toContainEqual({ name: 'one-leader', status: 'held' });
});
