import { beforeEach, expect, test } from 'vitest';
import { redis } from '../../../adapters/redis/backend.ts';
import { needsServers, requestFor } from '../../testing/runs.ts';
import { resolve } from './resolve.ts';

beforeEach(await needsServers(redis));

const onRedis = (overrides) => resolve(requestFor({ backend: 'redis', workload: 'election', ...overrides }));

test.for([{}, { adapterCommand: 'true' }])("failover-ms replaces a built-in backend's own", async (request) => {
  const spec = await onRedis({ ...request, settings: { 'failover-ms': 1234 } });
  expect(spec.workloads[0].timing.failoverMs).toBe(1234);
});

test.for([
  ['wait', { adapterCommand: 'true', nodes: 3, settings: { wait: 1 } }],
  ['tokens', { library: 'redis-semaphore', settings: { tokens: 'off' } }],
  ['tokens', { settings: { lock: 'redlock', tokens: 'on' } }],
  ['primary', { settings: { primary: 'main' } }],
])("the backend's option %s is refused where it would have no effect", async ([key, request]) => {
  await expect(onRedis(request)).rejects.toThrow(`--set ${key} means nothing to this run`);
});
