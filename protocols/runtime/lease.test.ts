import { expect, test } from 'vitest';
import { ActorLease } from './lease.ts';

test.each([
  [700, true],
  [900, false],
])('a lease that is trusted for 800 ms, and whose renewal is confirmed at %i ms, is held: %s', async (atMs, held) => {
  let now = 0;
  const store = { acquire: async () => ({}), heartbeat: async () => Boolean((now = atMs)) };
  const actor = { name: 'c0', ttlMs: 1000, now: () => now, store, call: (_, perform) => perform() };
  const lease = new ActorLease(actor, { serial: () => 1 }, 'master');
  await lease.poll();
  now = 500;
  await lease.poll();
  expect(lease.held() !== undefined).toBe(held);
});
