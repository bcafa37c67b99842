import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { etcd } from '../../adapters/etcd/backend.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { gate, withStatus } from '../testing/gate.ts';

beforeEach(await needsServers(etcd));

test('the fixed election passes on etcd while its processes are cut off, paused and killed', async () => {
  const { exitCode, runs, output } = await gate([
    ...['--backend', 'etcd', '--adapter', join(import.meta.dirname, 'election.ts'), '--workload', 'election'],
    ...['--set', 'fixed=yes', '--set', 'ttl-ms=2000', '--clients', '3', '--duration', '20', '--seed', '1'],
    ...['--nemesis', 'client-cut,client-pause,client-crash'],
  ]);
  expect(exitCode, output).toBe(0);
  expect(withStatus('held', runs['election client-cut'])).toEqual(
    expect.arrayContaining(['one-leader', 'loss-noticed', 'keeps-lead', 'recovers', 'rising-tokens']),
  );
});
