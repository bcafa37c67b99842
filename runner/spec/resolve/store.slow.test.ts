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
  { setting: 'wait', adapterCommand: 'true', nodes: 3, settings: { wait: 1 } },
  { setting: 'tokens', library: 'redis-semaphore', settings: { tokens: 'off' } },
  { setting: 'tokens', settings: { lock: 'redlock', tokens: 'on' } },
  { setting: 'primary', settings: { primary: 'main' } },
])("the backend's option $setting is refused where it would have no effect", async ({ setting, ...request }) => {
  await expect(onRedis(request)).rejects.toThrow(`--set ${setting} means nothing to this run`);
});
