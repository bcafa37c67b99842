import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { isRunning } from '../../adapters/processes/table.ts';
import { redis } from '../../adapters/redis/backend.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { fencepost } from '../../testing/cli.ts';
import { newFolder, runCli } from '../testing/run-cli.ts';
import { programFile } from './testing/start-copy.ts';

test.concurrent.for([
  [{ start: 'echo no such flag; exit 3' }, [], /exited with code 3 again and again[^]*\n {2}no such flag/],
  [
    { start: 'echo elected; exec sleep 1000', 'ttl-ms': 1000 },
    ['--set', 'startup-ms=3000'],
    /no line matched won: "became leader"[^]*\n {2}elected/,
  ],
])('%j is exit 2, with the end of its output', async ([fields, flags, message]) => {
  const { exitCode, stderr } = await runCli('--program', programFile(fields), ...flags);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(message)]);
});

test.concurrent('nothing outlives a run that is killed', async () => {
  const folder = newFolder();
  const start = `trap '' TERM HUP; setsid sleep 1000 & echo "$$ $! $CLIENT_DIR" > draft$CLIENT; mv draft$CLIENT $CLIENT.pids; wait`;
  const run = fencepost(['run', '--program', programFile({ start }, folder), '--out', folder]);
  const started = () => readdirSync(folder).filter((name) => name.endsWith('.pids'));
  await vi.waitFor(() => expect(started()).toHaveLength(3), 60_000);
  run.kill('SIGKILL');
  for (const name of started()) {
    const [first, second, own] = readFileSync(join(folder, name), 'utf8').trim().split(' ');
    const left = async () => [await isRunning(Number(first)), await isRunning(Number(second)), existsSync(own)];
    await vi.waitFor(async () => expect(await left()).toEqual([false, false, false]), 60_000);
  }
});

const needsRedis = await needsServers(redis);

describe('a Python daemon on Redis', () => {
  beforeEach(needsRedis);

  /** Cuts a leader off for longer than its lease. */
  function run(flaws, ttlMs) {
    const folder = newFolder();
    const start = `exec python3 ${join(import.meta.dirname, 'testing/daemon.py')} ${flaws}`;
    const program = programFile({ start, 'ttl-ms': ttlMs, lost: 'lost leadership', work: 'wrote batch' }, folder);
    const faults = [
      { fault: 'client-cut', when: { f: 'leads', value: { role: 'leader' } }, within: '60s', hold: '2ttl' },
    ];
    writeFileSync(
      join(folder, 'cut.yaml'),
      JSON.stringify({ workload: 'election', clients: 3, duration: '1s', faults }),
    );
    return runCli('--backend', 'redis', '--scenario', join(folder, 'cut.yaml'), '--program', program);
  }

  test.concurrent(
    'breaks nothing if it is sound, although it never flushes its output and one copy is a standby',
    async () => {
      const { runs, latest } = await run('standby', 1200);
      // A stall of this machine may leave a guarantee in doubt.
      expect(runs).toMatchObject([{ violations: [] }]);
      expect(JSON.parse(readFileSync(join(latest, 'run.json'), 'utf8')).landed).toHaveProperty('client-cut');
      expect(runs[0].guarantees[0].status).not.toBe('untested');
    },
  );

  test.concurrent('is caught if it works on after its loss, also with one fixed lock', async () => {
    const { exitCode, runs } = await run('works-on one-lock', 2000);
    expect([exitCode, runs[0].violations[0]]).toMatchObject([1, { anomaly: 'work-without-lead' }]);
  });
});
