import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, scratch } from '../testing/cli.ts';

const tokenless = '--workload ownership --nemesis client-pause --set tokens=off --seed 1';

async function gate(flags, cwd = scratch()) {
  const GITHUB_STEP_SUMMARY = join(scratch(), 'summary.md');
  const result = await fencepost(['run', ...flags.split(' ')], { cwd, env: { GITHUB_STEP_SUMMARY } });
  return { exitCode: result.exitCode, stdout: result.stdout, summary: readFileSync(GITHUB_STEP_SUMMARY, 'utf8') };
}

test.each([
  ['--workload cas --nemesis client-cut --duration 3 --seed 1', 0, /^## passed\n[^]*no server faults/],
  [tokenless, 1, /^## new violation\n[^]*froze[^]*fencepost\S* run --backend memory/],
  ['--workload <b>x</b>', 2, /^## could not run\n\nthere is no workload "\\<b\\>x/],
  ['--workload cas --nemesis lost-reply --duration 0.0001 --seed 1', 3, /^## proved nothing\n[^]*attempt 3/],
])('%s exits with %i, and the job summary says why', async (flags, exitCode, summary) => {
  expect(await gate(flags)).toMatchObject({ exitCode, summary: expect.stringMatching(summary) });
});

test('a drafted file turns the gate green, and only for what it names', async () => {
  const cwd = scratch();
  const file = join(cwd, 'known.yaml');
  writeFileSync(file, '# Ours.\n');
  expect((await gate(`${tokenless} --write-expect known.yaml`, cwd)).exitCode).toBe(1);
  const drafted = readFileSync(file, 'utf8');
  expect(drafted).toContain('# Ours.');

  const accepted = await gate(`${tokenless} --expect known.yaml --write-expect --json`, cwd);
  expect(accepted).toMatchObject({ exitCode: 0, summary: expect.stringMatching(/^## passed/) });
  expect(JSON.parse(accepted.stdout)).toMatchObject({ verdict: 'violation', gate: 'pass' });
  expect(readFileSync(join(cwd, 'fencepost-runs/latest/junit.xml'), 'utf8')).not.toContain('<failure');
  expect(readFileSync(file, 'utf8')).toBe(drafted);

  writeFileSync(file, drafted.replace('unfenced-act', 'another-kind'));
  const other = await gate(`${tokenless} --expect known.yaml`, cwd);
  expect(other.exitCode).toBe(1);
  expect(other.stdout).toContain('Accepted, but not seen this time: ownership under client-pause');
});
