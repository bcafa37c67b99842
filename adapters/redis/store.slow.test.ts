import { beforeEach, expect, test, vi } from 'vitest';
import { resolve } from '../../runner/spec/resolve/resolve.ts';
import { needsServers, requestFor, runRequest, runWorkload, startCluster } from '../../runner/testing/runs.ts';
import { cas } from '../../workloads/cas.ts';
import { ownership } from '../../workloads/ownership.ts';
import { NotApplied } from '../contract.ts';
import { lossyWrites } from '../testing/lossy-writes.ts';
import { redis } from './backend.ts';
import { Session } from './session.ts';

beforeEach(await needsServers(redis));

const broken = ({ violations }) => violations.map(({ guarantee }) => guarantee);

test('under lost-reply, Redis gets each write once and the history says info', async () => {
  const { outcomes, connection } = await lossyWrites(redis, ['a', 'b', 'c']);
  expect(outcomes).toEqual(['info', 'info', 'info']);
  const session = Session.direct({ ...connection, timeoutMs: 10_000 }, connection.endpoints[0]);
  const statistics = await session.run((client) => client.info('commandstats')).finally(() => session.close());
  expect(statistics).toContain('cmdstat_eval:calls=3,');
});

test('a dead server applies nothing, and a restarted one has its data', async () => {
  const { connect, servers } = await startCluster({ backend: 'redis', nodes: 1 });
  const { store } = await connect(0);
  await store.put('k', 'before');
  const heal = await servers.kill('n1');
  await expect((await connect(1)).store.put('k', 'during')).rejects.toThrow(NotApplied);
  expect(await heal()).toBe(true);
  await vi.waitFor(async () => expect(await store.get('k')).toBe('before'), 10_000);
});

test('a paused server answers nothing, and applies the write when it wakes', async () => {
  const { connect, servers } = await startCluster({ backend: 'redis', nodes: 1 });
  const { store } = await connect(0);
  await store.put('k', 'before');
  const heal = await servers.pause('n1');
  expect(await store.put('k', 'late').catch((error) => error)).toSatisfy((e) => e && !(e instanceof NotApplied));
  expect(await heal()).toBe(true);
  await vi.waitFor(async () => expect(await store.get('k')).toBe('late'), 10_000);
});

test('a write that too few replicas confirm has an unknown outcome', async () => {
  const { connect, servers } = await startCluster({ backend: 'redis', settings: { wait: '2' } });
  const { store } = await connect(0);
  await vi.waitFor(() => store.put('k', 'confirmed'), 10_000);
  await servers.pause('n3');
  const error = await store.put('k', 'unconfirmed').catch((thrown) => thrown);
  expect(error).not.toBeInstanceOf(NotApplied);
  expect(error.message).toMatch(/WAIT: [01] of 2/);
  await expect(store.delete('absent')).rejects.toThrow();
});

test.each([cas, ownership])('$name passes on one server under kills, pauses and lost replies', async (workload) => {
  const request = { backend: 'redis', nodes: 1, nemesis: ['kill', 'pause', 'lost-reply'], durationSeconds: 4 };
  expect((await runWorkload(workload, request)).record).toMatchObject({ verdict: 'pass', faults: 3 });
});

test('a partition under Sentinel gives two owners', async () => {
  // A failover is not certain to come in time, or to fall within a lease.
  const seen = [];
  for (let seed = 1; seed <= 6 && !seen.includes('exclusive-grants'); seed++) {
    const request = { backend: 'redis', nemesis: ['partition'], durationSeconds: 8, seed };
    seen.push(...broken((await runWorkload(ownership, request)).record));
  }
  expect(seen).toContain('exclusive-grants');
});

test('a partition under Sentinel loses an update', async () => {
  const { record } = await runWorkload(cas, { backend: 'redis', nemesis: ['partition'], durationSeconds: 8, runs: 5 });
  expect(broken(record)).toContain('linearizable');
});

test('a partition of Redis Cluster gives two owners, one on each side', async () => {
  const settings = { topology: 'cluster', 'node-timeout-ms': '2000' };
  const { connect, servers } = await startCluster({ backend: 'redis', settings });
  const [{ store: a }, { store: b }] = [await connect(0), await connect(1)];
  await vi.waitFor(() => b.put('k/1', 'before'), 10_000);
  expect(await a.getWithPrefix('k/')).toEqual(new Map([['k/1', 'before']]));
  await servers.block(
    servers.nodes.slice(1).flatMap((node) => [
      ['n1', node],
      [node, 'n1'],
    ]),
  );
  expect(await a.acquire('lock', 'a', 60_000)).toEqual({ token: 1 });
  expect(await vi.waitFor(() => b.acquire('lock', 'b', 60_000), 30_000)).toEqual({ token: 1 });
  await expect(a.heartbeat('lock', 'a', 60_000)).rejects.toThrow(NotApplied);
});

test.for([
  [{ nemesis: ['data-loss'] }, 'until an operator adds it again'],
  [{ nodes: 3 }, '--nodes 6'],
])('Redis Cluster refuses %o', async ([request, message]) => {
  const cluster = { backend: 'redis', workload: 'cas', settings: { topology: 'cluster' } };
  await expect(resolve(requestFor({ ...cluster, ...request }))).rejects.toThrow(message);
});

test('Redlock grants a lease on a majority, renews it, and refuses a rival', async () => {
  const { connect, servers } = await startCluster({ backend: 'redis', settings: { lock: 'redlock' } });
  const [{ store: a }, { store: b }] = [await connect(0), await connect(1)];
  await servers.kill('n3');
  expect(await vi.waitUntil(() => a.acquire('k', 'a', 60_000), 10_000)).toEqual({});
  expect(await b.acquire('k', 'b', 60_000)).toBeNull();
  expect(await b.heartbeat('k', 'b', 60_000)).toBe(false);
  expect(await a.heartbeat('k', 'a', 60_000)).toBe(true);
  await a.release('k', 'a');
  expect(await vi.waitUntil(() => b.acquire('k', 'b', 60_000), 10_000)).toEqual({});
});

test('Redlock has no CAS for the built-in elector, so an election on it is refused', async () => {
  const request = { backend: 'redis', workload: 'election', settings: { lock: 'redlock' } };
  await expect(runRequest(request)).rejects.toThrow('lacks the methods for election');
});
