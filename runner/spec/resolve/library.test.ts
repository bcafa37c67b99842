import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../testing/cli.ts';
import { libraryNames } from '../../libraries/manifest.ts';
import { remarksOnTtl } from '../../libraries/timing.ts';
import { resolveLibraries } from './library.ts';

const requestOf = async (library, flags = {}) => (await resolveLibraries({ library, ...flags }, undefined)).request;
const oldEtcd = 'etcd-concurrency@0.5.0-alpha.5.0.20200910180754-dd1b699fc489';

function backendFile(name) {
  const path = join(scratch(), 'backend.yaml');
  writeFileSync(path, `{ name: ${name}, nodes: [3], ports: [6379], start: server, ready: ping }`);
  return path;
}

test.each([
  ['../etc', {}, 'there is no library "../etc"; choose one of '],
  ['kazoo', { adapter: 'a.ts' }, 'brings its own adapter'],
  ['kazoo', { workload: 'cas' }, 'runs only election, not cas'],
  ['kazoo', { backend: 'etcd' }, 'kazoo is a client of zookeeper, and cannot use etcd'],
  ['etcd3', { backend: 'memory' }, 'cannot use memory'],
  ['redis-py', { nodes: 6, set: { topology: 'cluster' } }, 'can use 3 servers, not 6; leave out --nodes'],
  ['redisson@3.18.1', { set: { recipe: 'fenced' } }, 'RFencedLock came with redisson 3.19.0'],
  ['redis-py', { set: { 'ttl-ms': 'long' } }, 'invalid --set ttl-ms=long'],
  ['redisson', { set: { 'base-ttl-ms': 0 } }, 'invalid --set base-ttl-ms=0'],
  ['shedlock', { endpoint: ['a,b', 'c'], set: { lock: 'redlock' } }, 'can use 1 server, not 3'],
  ['fabric8', { endpoint: ['a'], set: { ca: 'x', token: 'y' } }, 'needs --set namespace='],
  ['redisson', { nodes: 3, set: { lock: 'redlock' } }, 'runs only with lock=primary'],
  ['redsync', { set: { lock: 'primary' } }, 'runs only with lock=redlock'],
  ['redlock@4.2.0', { set: { renewal: 'using' } }, 'redlock 4.2.0 runs only with renewal=extend'],
  ['shedlock@6.6.0', { set: { 'safe-update': 'on' } }, 'runs only with safe-update=off'],
  [oldEtcd, { set: { recipe: 'election' } }, 'runs only with recipe=mutex'],
  ['redis-py', { set: { 'cancel-release': 'on', 'socket-timeout-ms': 5 } }, 'an effect only with cancel-release=off'],
  ['client-go', { set: { 'renew-deadline-ms': '3s' } }, 'it must be a whole number'],
  ['kazoo', { set: { recipe: 'constructor' } }, 'recipe'],
  ['kazoo', { set: { permits: 3 } }, '--set permits=3: it needs recipe=semaphore'],
  ['kazoo', { set: { recipe: 'read-write', reentrant: 'on' } }, 'the adapter of kazoo has no such lock'],
  ['curator', { set: { recipe: 'latch', reentrant: 'on' } }, 'it needs recipe=mutex or recipe=read-write'],
  ['redisson', { set: { modes: 'read-write' } }, 'it needs recipe=read-write'],
  ['redisson', { set: { recipe: 'semaphore', check: 'off' } }, 'recipe=semaphore runs only with check=on'],
  ['redsync', { set: { permits: 2 } }, 'the adapter of redsync has no such lock'],
])('%s is refused with %j', (library, flags, cause) => expect(requestOf(library, flags)).rejects.toThrow(cause));

test.each([
  ['redisson', { nodes: 3 }],
  ['redis-py', { nodes: 3 }],
  ['redisson', { set: { recipe: 'semaphore' } }],
  ['redlock', { nodes: 1 }],
  ['fabric8', { endpoint: ['a'], set: { ca: 'x', token: 'y', namespace: 'z' } }],
  ['shedlock@6.7.0', { set: { 'safe-update': 'on' } }],
  ['redis-py', { endpoint: ['a'], set: { 'socket-timeout-ms': '5' } }],
  ['kazoo', { set: { recipe: 'semaphore', permits: '5' } }],
  ['kazoo', { set: { permits: '1', reentrant: 'off' } }],
  ['curator', { set: { recipe: 'read-write', reentrant: 'off' } }],
  ...libraryNames().map((name) => [name, {}]),
])('%s takes %j', async (library, flags) => {
  expect(await requestOf(library, flags)).toMatchObject({ ...flags, workload: 'election' });
});

test.each([
  ['redis-semaphore', undefined, {}],
  ['redis-semaphore', 'semaphore', { permits: '2' }],
  ['redisson', undefined, { reentrant: 'on' }],
  ['redisson@3.8.0', undefined, { modes: 'read-write', reentrant: 'off' }],
  ['redisson', 'semaphore', { permits: '2' }],
  ['curator', 'read-write', { modes: 'read-write', reentrant: 'on' }],
])('%s with the recipe %s is judged as a lock with %j', async (library, recipe, implied) => {
  const { permits, modes, reentrant } = (await requestOf(library, { set: recipe && { recipe } })).set;
  expect({ permits, modes, reentrant }).toEqual(implied);
});

test.each([
  ['redis-semaphore', {}, { 'ttl-ms': '10000', 'base-ttl-ms': '10000' }],
  ['redisson', {}, { 'ttl-ms': '15000', 'base-ttl-ms': '30000' }],
  ['postgres-advisory', {}, { 'ttl-ms': '1000' }],
  ['consul', { 'ttl-ms': 2000 }, { 'ttl-ms': '2000', 'takeover-ms': '6000' }],
  ['shedlock', {}, { 'ttl-ms': '15000', 'base-ttl-ms': '600000', 'work-ms': '4500' }],
  ['nacos', { 'ttl-ms': 1000 }, { 'ttl-ms': '1000', 'base-ttl-ms': '5000', 'work-ms': '300' }],
  ['nacos', { 'work-ms': 4000 }, { 'ttl-ms': '5000', 'base-ttl-ms': '5000', 'work-ms': '4000' }],
  ['redsync', { renewal: 'on' }, { 'ttl-ms': '8000', 'base-ttl-ms': '8000' }],
])('%s with %j has the times %j', async (library, set, times) => {
  const all = Object.entries((await requestOf(library, { set })).set);
  const ours = all.filter(([key]) => /^(ttl|base-ttl|work|takeover)-ms$/.test(key));
  expect(Object.fromEntries(ours)).toEqual(times);
});

test('a result says which libraries did not run at their own TTL', async () => {
  const { libraries } = await resolveLibraries({ library: ['redis-semaphore', 'redislock'] }, undefined);
  expect(remarksOnTtl(libraries, 10_000)).toEqual(['The TTL of redislock was scaled down from its own 30 s to 10 s.']);
  expect(remarksOnTtl(libraries, 30_000)).toEqual([expect.stringMatching(/redis-semaphore was scaled up/)]);
});

test('an older release has the only setting that it can use as its default', async () => {
  expect((await requestOf('redlock@4.2.0')).set.renewal).toBe('extend');
  expect((await requestOf(oldEtcd)).set['watch-session']).toBe('off');
});

test("a user's backend file gets none of the usual backend's keys, and must not be another store's", async () => {
  expect((await requestOf('redsync', { backend: backendFile('valkey') })).set).not.toHaveProperty('lock');
  await expect(requestOf('redsync', { backend: backendFile('postgres') })).rejects.toThrow('cannot use postgres');
});

test("two libraries each keep their own settings, share the first one's TTL, and must use one store", async () => {
  const { libraries } = await resolveLibraries({ library: ['redis-semaphore@5.3.1', 'redis-py'] }, undefined);
  expect(libraries.map(({ name }) => name)).toEqual(['redis-semaphore@5.3.1', expect.stringMatching(/^redis-py@/)]);
  expect(libraries[1].settings).toMatchObject((await requestOf('redis-py', { set: { 'ttl-ms': 10_000 } })).set);
  expect(libraries.map(({ settings }) => settings['base-ttl-ms'])).toEqual(['10000', '5000']);
  await expect(requestOf(['redlock', 'kazoo'])).rejects.toThrow('cannot share a lock');
});
