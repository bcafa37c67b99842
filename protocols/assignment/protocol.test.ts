import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { testProtocol } from '../testing/protocol-tests.ts';
import { breaks, summary } from '../testing/seeds.ts';
import { assignment } from './protocol.ts';

testProtocol(assignment, {
  'read-then-write': 'linearizable',
  'no-heartbeat': 'no-needless-eviction',
  'empty-tombstone': 'recovers',
  'boot-order-wins': 'recovers',
  'error-means-absent': 'quiet-when-cut-off',
  'colliding-keys': 'linearizable',
  'no-release': 'recovers',
});

test('an empty tombstone does harm only on a store that refuses it, and the corrected one does none there', async () => {
  const request = { workload: 'assignment', runs: 5 };
  expect(await breaks('recovers', { ...request, settings: { store: 'refuses-empty' } })).toBe(false);
  expect(await breaks('recovers', { ...request, bug: 'empty-tombstone', settings: { store: 'refuses-empty' } })).toBe(
    true,
  );
});

describe("EventMesh's scenarios", () => {
  const folder = fileURLToPath(new URL('../../scenarios/eventmesh', import.meta.url));

  test.each(readdirSync(folder))('%s passes under the corrected rules', async (file) => {
    expect((await summary({ scenario: `${folder}/${file}`, runs: 2 })).troubles).toEqual([]);
  });

  test.each([
    ['crash-takeover', 'rising-tokens'],
    ['owner-pause', 'quiet-when-cut-off'],
  ])('%s breaks %s under the published rules', async (name, guarantee) => {
    const request = { scenario: `${folder}/${name}.yaml`, settings: { rules: 'as-published' } };
    expect(await breaks(guarantee, request)).toBe(true);
  });
});
