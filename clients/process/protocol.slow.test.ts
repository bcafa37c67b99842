import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';

const command = `'${process.execPath}' '${fileURLToPath(new URL('../testing/stdio-adapter.mjs', import.meta.url))}'`;

async function runAdapter(flags) {
  const cwd = scratch();
  const usual = '--set file=calls.jsonl --nemesis none --clients 2 --seed 1 --json';
  const ended = await fencepost(['run', '--adapter-command', command, ...`${usual} ${flags}`.split(' ')], { cwd });
  expect(ended.stdout, ended.stderr).not.toBe('');
  return { exitCode: ended.exitCode, stdout: ended.stdout, cwd, runs: jsonLines(ended.stdout) };
}

test('a process that speaks version 1 passes the suite, and is sent every method as documented', async () => {
  const { exitCode, stdout, cwd, runs } = await runAdapter('--duration 2 --set ttl-ms=1000');
  expect(exitCode, stdout).toBe(0);
  const held = runs.flatMap(({ guarantees }) => guarantees).filter(({ status }) => status === 'held');
  expect(held.map(({ name }) => name)).toEqual(
    expect.arrayContaining([
      'prefix-scans',
      'unicode',
      'large-values',
      'linearizable',
      'rising-tokens',
      'last-change-arrives',
    ]),
  );

  const calls = jsonLines(readFileSync(join(cwd, 'calls.jsonl'), 'utf8'));
  const methods = 'start get put putIfAbsent tryAcquire delete getWithPrefix acquire heartbeat watch unwatch close';
  expect([...new Set(calls.map(({ method }) => method))]).toEqual(expect.arrayContaining(methods.split(' ')));
  expect(calls[0].args).toMatchObject([
    { endpoints: [], routes: {}, options: { file: 'calls.jsonl', 'ttl-ms': '1000' } },
  ]);
  expect(calls.find(({ method }) => method === 'acquire').args[2]).toBe(1000);
});

test('an error is recorded as info, or as fail with notApplied, and other output goes to the logs', async () => {
  async function outcomesOfWrites(writes) {
    const { cwd } = await runAdapter(`--workload cas --duration 1 --set writes=${writes}`);
    const folder = join(cwd, 'fencepost-runs/latest');
    const logs = readdirSync(join(folder, 'logs')).map((file) => readFileSync(join(folder, 'logs', file), 'utf8'));
    expect(logs.join('')).toContain('A line that is no message');
    const events = jsonLines(readFileSync(join(folder, 'history.jsonl'), 'utf8'));
    return [...new Set(events.filter(({ f, type }) => f !== 'read' && type !== 'invoke').map(({ type }) => type))];
  }
  expect(await Promise.all(['lost', 'refused'].map(outcomesOfWrites))).toEqual([['info'], ['fail']]);
});
