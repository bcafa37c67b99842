import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { resolveBackend } from '../../runner/spec/resolve/backend.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { zookeeperRelease } from '../../testing/zookeeper.ts';
import { gate, withStatus } from '../testing/gate.ts';

beforeEach(await needsServers((await resolveBackend('zookeeper', {})).backend));

const onZooKeeper = (flags, ...more) =>
  gate(['--backend', 'zookeeper', '--adapter', join(import.meta.dirname, 'adapter.ts'), ...flags.split(' '), ...more]);

function onEnsemble(context, ...args) {
  zookeeperRelease.needed(context);
  return onZooKeeper(...args, ...zookeeperRelease.flags);
}

test('the ZooKeeper adapter keeps the contract', async () => {
  const { exitCode, runs, output } = await onZooKeeper('--nodes 1 --workload contract --clients 5');
  expect(exitCode, output).toBe(0);
  expect(withStatus('held', runs['contract none'])).toHaveLength(11);
});

test('on an ensemble it is linearizable under partitions and kills', async (context) => {
  const { exitCode, output } = await onEnsemble(context, '--workload cas --nemesis partition,kill --seed 1');
  expect(exitCode, output).toBe(0);
});

test('without its catch-up, it reads what is out of date', { timeout: 300_000 }, async (context) => {
  // Under random partitions and kills a stale read is rare, because clients soon wait for a write.
  const scenario = join(import.meta.dirname, 'brief-partitions.yaml');
  const { runs, output } = await onEnsemble(context, '--seed 1 --runs 4 --set catch-up=off --scenario', scenario);
  expect(runs['cas partition'].violations, output).toContainEqual(expect.objectContaining({ anomaly: 'stale-read' }));
});
