import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSavedHistory } from '../../../results/store/saved-history.ts';
import { fencepost, scratch } from '../../../testing/cli.ts';
import { runRequest } from '../../testing/runs.ts';

function saved(text) {
  const file = join(scratch(), 'scenario.yaml');
  writeFileSync(file, text);
  return file;
}

const play = async (text, flags = {}) => (await runRequest({ scenario: saved(text), ...flags })).runs[0];

const withFault = (...lines) => ['workload: assignment', 'faults:', ...lines.map((line) => `  ${line}`)].join('\n');

test('the command exits with 2 for a wrong file or bug, and replays a scenario whose file is gone', async () => {
  const out = scratch();
  const wrong = await fencepost(['run', '--scenario', saved('workload: nothing\nfaults: []'), '--out', out]);
  expect([wrong.exitCode, wrong.stderr]).toEqual([2, expect.stringContaining('scenario.yaml:1: ')]);
  const file = saved(withFault('- { fault: client-cut, on: c1, after: 1ttl, hold: 2ttl }'));
  const unknown = await fencepost(['run', '--scenario', file, '--bug', 'gremlin', '--out', out]);
  expect([unknown.exitCode, unknown.stderr]).toEqual([2, expect.stringContaining('choose read-then-write, ')]);

  const first = await fencepost(['run', '--scenario', file, '--out', out, '--json']);
  rmSync(file);
  const again = await fencepost(['replay', JSON.parse(first.stdout).dir, '--out', out, '--json']);
  const [one, other] = [first, again].map(({ stdout }) => readFileSync(join(JSON.parse(stdout).dir, 'history.jsonl')));
  expect([first.exitCode, again.exitCode, one.equals(other)]).toEqual([0, 0, true]);
});

test('faults overlap by a+b, by "overlap" and by "at", and the run replays exactly', async () => {
  const made = await play(`
    workload: cas
    clients: 2
    faults:
      - { fault: kill + client-cut, on: [n2, c1], after: 100ms, hold: 400ms }
      - { fault: latency, overlap: true, after: 200ms, hold: 400ms }
      - { fault: data-loss, data: earlier, on: n3, at: 200ms, hold: 200ms }`);
  const { marks } = await readSavedHistory(made.dir);
  expect(marks.filter(({ f }) => f === 'start').map(({ time, value }) => [time / 1e6, value.description])).toEqual([
    [100, 'n2 was killed'],
    [100, 'client c1 lost the network'],
    [200, 'n3 had its data copied, and was soon restarted on that copy'],
    [300, 'client c0 began to see uneven delays'],
  ]);
  expect([made.record.verdict, made.record.nemesis.used]).toEqual([
    'pass',
    ['kill+client-cut', 'latency', 'data-loss'],
  ]);
  const again = await fencepost(['replay', made.dir, '--out', scratch(), '--json']);
  const [one, other] = [made.dir, JSON.parse(again.stdout).dir].map((dir) => readFileSync(join(dir, 'history.jsonl')));
  expect(one.equals(other)).toBe(true);
});
