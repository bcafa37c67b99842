import { beforeEach, expect, test, vi } from 'vitest';
import { needsServers, runWorkload, startCluster } from '../../runner/testing/runs.ts';
import { cas } from '../../workloads/cas.ts';
import { ownership } from '../../workloads/ownership.ts';
import { NotApplied } from '../contract.ts';
import { lossyWrites } from '../testing/lossy-writes.ts';
import { etcd } from './backend.ts';
import { dial } from './client.ts';

beforeEach(await needsServers(etcd));

test('under lost-reply, etcd gets each write once and the history says info', async () => {
  const { outcomes, connection } = await lossyWrites(etcd, ['a', 'b', 'c']);
  expect(outcomes).toEqual(['info', 'info', 'info']);
  const client = dial({ ...connection, timeoutMs: 10_000 }, connection.endpoints[0]);
  const { kvs } = await client
    .getAll()
    .exec()
    .finally(() => client.close());
  // A key's version counts its writes.
  expect(kvs.map(({ version }) => version)).toEqual(['1', '1', '1']);
});

test('a request that etcd refuses for its size is not applied', async () => {
  const { store } = await (await startCluster({ backend: 'etcd', nodes: 1 })).connect(0);
  await vi.waitFor(() => expect(store.put('k', 'x'.repeat(1_700_000))).rejects.toThrow(NotApplied), 10_000);
  expect(await store.get('k')).toBeNull();
});

test('only its owner can renew or release a lease, and it runs out', async () => {
  const { store } = await (await startCluster({ backend: 'etcd', nodes: 1 })).connect(0);
  const first = await store.acquire('k', 'a', 3000);
  expect(await store.heartbeat('k', 'b', 3000)).toBe(false);
  await store.release('k', 'b');
  expect(await store.acquire('k', 'b', 3000)).toBeNull();
  expect(await store.heartbeat('k', 'a', 3000)).toBe(true);
  const second = await vi.waitUntil(() => store.acquire('k', 'b', 3000), 20_000);
  expect(second.token).toBeGreaterThan(first.token);
  expect(await store.heartbeat('k', 'a', 3000)).toBe(false);
});

test('cas passes under partitions, kills and faults of clients, each of which lands', async () => {
  const nemesis = ['partition', 'kill', 'client-pause', 'client-cut', 'lost-reply'];
  const { record } = await runWorkload(cas, { backend: 'etcd', nemesis, durationSeconds: 10 });
  expect(record).toMatchObject({ verdict: 'pass', reasons: [], server: expect.stringMatching(/^etcd 3\./) });
  expect(new Set(Object.keys(record.landed))).toEqual(new Set(nemesis));
});

test('ownership passes under kills and paused clients, and recovers', async () => {
  const nemesis = ['kill', 'client-pause'];
  const { record } = await runWorkload(ownership, { backend: 'etcd', nemesis, durationSeconds: 6 });
  expect(record).toMatchObject({ verdict: 'pass', leases: 'adapter' });
  expect(record.guarantees).toContainEqual({ name: 'recovers', status: 'held' });
});

test('serializable reads are stale under a partition', async () => {
  const request = { backend: 'etcd', settings: { reads: 'serializable' }, nemesis: ['partition'], durationSeconds: 6 };
  const { record } = await runWorkload(cas, { ...request, runs: 3 });
  expect(record.violations.map(({ anomaly }) => anomaly)).toContain('stale-read');
});
