import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { fencepost, program, scratch } from '../testing/cli.ts';

test('a suite of 100,000 seeds starts in a small heap, and stops quietly when its reader goes away', async () => {
  const node = [process.execPath, '--max-old-space-size=200', program];
  const script = '"$@" run --runs 100000 --json | head -n 1; exit "${PIPESTATUS[0]}"';
  const { stdout, stderr, exitCode } = await execa('bash', ['-c', script, '-', ...node], {
    cwd: scratch(),
    reject: false,
  });
  expect([exitCode, JSON.parse(stdout).workload]).toEqual([3, 'contract']);
  expect(stderr).not.toMatch(/EPIPE|^\s+at /m);
});

test('a full heap is exit 3 with a sentence', async () => {
  const cwd = scratch();
  const hoarder = `export default () => { for (const kept = []; ; ) kept.push(JSON.stringify(kept.length).split('')); };`;
  writeFileSync(join(cwd, 'hoarder.mjs'), hoarder);
  const { exitCode, stderr } = await fencepost('run --adapter hoarder.mjs --workload cas'.split(' '), {
    cwd,
    nodeOptions: ['--max-old-space-size=200'],
  });
  expect({ exitCode, stderr }).toEqual({
    exitCode: 3,
    stderr: expect.stringMatching(/^fencepost: .*out of memory.*$/),
  });
});
