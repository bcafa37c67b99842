import { beforeEach, expect, test } from 'vitest';
import { etcd } from '../adapters/etcd/backend.ts';
import { needsServers } from '../runner/testing/runs.ts';
import { breaks, recordsOf } from './testing/seeds.ts';

beforeEach(await needsServers(etcd));

const onEtcd = { backend: 'etcd', nodes: 1, durationSeconds: 3 };

test('a claim by get and put is caught on etcd', async () => {
  const request = { ...onEtcd, workload: 'assignment', bug: 'read-then-write', nemesis: ['client-pause'], runs: 3 };
  expect(await breaks('linearizable', request)).toBe(true);
});

test('triggers kill masters on both sides of the window, on etcd', async () => {
  const request = { ...onEtcd, workload: 'deploy-failover', nemesis: ['client-crash'] };
  const records = [];
  for await (const record of recordsOf(request)) records.push(record);
  expect(records).toMatchObject([{ verdict: 'pass', findings: [{ kind: 'deploy-window' }] }]);
  expect(records[0].guarantees).toContainEqual({ name: 'at-most-one-restore', status: 'held' });
});
