import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { etcd } from '../../adapters/etcd/backend.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { gate, withStatus } from '../testing/gate.ts';

beforeEach(await needsServers(etcd));

test('the fixed election passes on etcd while its processes are cut off, paused and killed', async () => {
  const target = ['--backend', 'etcd', '--adapter', join(import.meta.dirname, 'election.ts'), '--set', 'fixed=yes'];
  const run = ['--workload', 'election', '--set', 'ttl-ms=2000', '--set', 'keys=3', '--duration', '1'];
  const faults = ['--nemesis', 'client-cut,client-pause,client-crash'];
  const { exitCode, runs, output } = await gate([...target, ...run, ...faults]);
  expect(exitCode, output).toBe(0);
  expect(withStatus('held', runs['election client-cut'])).toEqual(
    expect.arrayContaining(['one-leader', 'loss-noticed', 'keeps-lead', 'recovers', 'rising-tokens']),
  );
});
