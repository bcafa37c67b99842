import { expect, test } from 'vitest';
import { breaks } from '../../protocols/testing/seeds.ts';

test.each([
  ['async-failover', 'cas', ['partition'], 'linearizable'],
  ['async-failover', 'cas', ['kill'], 'linearizable'],
  ['async-failover', 'ownership', ['partition'], 'exclusive-grants'],
  ['cached-reads', 'cas', [], 'linearizable'],
  ['retried-cas', 'cas', ['lost-reply'], 'linearizable'],
])('store=%s makes %s under %j break %s, which a sound store keeps', async (store, workload, nemesis, guarantee) => {
  const request = { workload, nemesis, durationSeconds: 3, runs: 3 };
  expect(await breaks(guarantee, { ...request, settings: { store } })).toBe(true);
  expect(await breaks(guarantee, request)).toBe(false);
});

test.each(['async-failover', 'retried-cas'])('store=%s is sound without faults', async (store) => {
  expect(await breaks('linearizable', { workload: 'cas', nemesis: [], durationSeconds: 3, settings: { store } })).toBe(
    false,
  );
});
