import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fencepost, scratch } from '../../testing/cli.ts';
import { runRequest } from '../testing/runs.ts';

test.each([
  { workload: 'view-barrier', bug: 'skip-backlog', runs: 200, clients: undefined },
  { workload: 'cas', settings: { store: 'retried-cas' }, durationSeconds: 6 },
  { workload: 'ownership', settings: { tokens: 'off' }, runs: 20 },
])('a failure of $workload shrinks to three faults at most, and the original stays beside it', async (request) => {
  const { record, dir } = (await runRequest(request)).runs.at(-1);
  expect(record.verdict).toBe('violation');
  expect(record.faults).toBeLessThanOrEqual(3);
  expect(Object.values(record.operations).reduce((a, b) => a + b)).toBeLessThan(record.shrunkFrom.operations);
  expect(existsSync(join(dir, 'original', 'history.jsonl'))).toBe(true);
});

test('other processes shrink a seed to the same history, and replay it byte for byte', async () => {
  const out = scratch();
  const command = ['run', '--workload', 'assignment', '--bug', 'error-means-absent', '--seed', '7', '--out', out];
  const printed = await fencepost(command);
  expect(printed.stdout).toMatch(/Shrunk from \d+ faults, 4 clients and [\d,]+ operations to 1 fault/);
  expect(printed.stdout).toMatch(/✗ quiet-when-cut-off: c\d was still working/);
  const histories = () => readFileSync(join(out, 'latest', 'history.jsonl'), 'utf8');
  const first = histories();
  for (const args of [command, ['replay', join(out, 'latest'), '--out', out]]) {
    expect((await fencepost(args)).exitCode).toBe(1);
    expect(histories() === first).toBe(true);
  }
  const checked = await fencepost(['check', join(out, 'latest', 'history.jsonl'), '--model', 'assignment', '--json']);
  expect(JSON.parse(checked.stdout).violations[0].guarantee).toBe('quiet-when-cut-off');
});
