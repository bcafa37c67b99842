import { join } from 'node:path';
import { describe, beforeEach, expect, test } from 'vitest';
import { etcd } from '../../adapters/etcd/backend.ts';
import { redis } from '../../adapters/redis/backend.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { gate } from '../testing/gate.ts';

// A TTL of 2 s leaves room for the stalls of a busy machine.
const flags = ['--workload', 'election', '--set', 'ttl-ms=2000', '--clients', '3', '--seed', '1'];

const overlapsOf = ({ violations }) =>
  new Set(violations.filter(({ guarantee }) => guarantee === 'one-leader').map(({ anomaly }) => anomaly));

describe.each([
  ['redis-semaphore', redis],
  ['redlock', redis],
  ['etcd3', etcd],
])('%s', async (library, backend) => {
  beforeEach(await needsServers(backend));

  test('goes on leading while it is cut off, and overlaps at no other time', async () => {
    const target = ['--backend', backend.name, '--nodes', '1', '--adapter', join(import.meta.dirname, `${library}.ts`)];
    const { exitCode, runs, output } = await gate([...target, ...flags, '--nemesis', 'client-cut', '--duration', '12']);
    expect(exitCode, output).toBe(1);
    expect(overlapsOf(runs['election client-cut'])).toEqual(new Set(['cut-off-leader']));
  });
});
