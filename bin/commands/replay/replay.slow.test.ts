import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../../testing/cli.ts';

test('a violation replays exactly from an artifact that was moved, and the replay counts how often', async () => {
  const [ci, home] = [scratch(), scratch()];
  const flags = 'run --workload ownership --nemesis client-pause --set tokens=off --runs 3 --seed 1 --json';
  const { dir } = jsonLines((await fencepost(flags.split(' '), { cwd: ci })).stdout).at(-1);
  cpSync(join(ci, 'fencepost-runs'), join(home, 'artifact'), { recursive: true, verbatimSymlinks: true });

  const { exitCode, stdout, stderr } = await fencepost(['replay', 'artifact', '--runs', '2', '--json'], { cwd: home });
  expect(exitCode).toBe(1);
  expect(stderr).toContain('fenced-effects recurred in 2 of 2 replays');
  const history = (...path) => readFileSync(join(...path, 'history.jsonl'), 'utf8');
  expect(history(home, jsonLines(stdout)[1].dir)).toBe(history(ci, dir));
});

test('several runs without a violation leave nothing to choose', async () => {
  const cwd = scratch();
  await fencepost('run --workload cas --duration 1 --nemesis none --runs 2'.split(' '), { cwd });
  const { exitCode, stderr } = await fencepost(['replay', 'fencepost-runs'], { cwd });
  expect(exitCode).toBe(2);
  expect(stderr).toContain('holds 2 runs and no violation');
});
