import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { redis } from '../../adapters/redis/backend.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { scratch } from '../../testing/cli.ts';
import { gate, withStatus } from '../testing/gate.ts';

beforeEach(await needsServers(redis));

// The failover takes a minute at the default TTL, so adapters/redis tests it with the built-in client.
test('a stock Cluster client holds elections through its link', async () => {
  const scenario = join(scratch(), 'calm.yaml');
  writeFileSync(scenario, '{ workload: election, clients: 2, faults: [], set: { keys: 1, ttl-ms: 1500 } }');
  const client = ['--adapter', join(import.meta.dirname, 'elector.ts')];
  const { runs, output } = await gate([
    '--backend',
    'redis',
    '--set',
    'topology=cluster',
    ...client,
    '--scenario',
    scenario,
  ]);
  expect(withStatus('held', runs['election none']), output).toContain('one-leader');
});
