import { expect, test } from 'vitest';
import { testProtocol } from '../testing/protocol-tests.ts';
import { breaks } from '../testing/seeds.ts';
import { standbyLock } from './protocol.ts';

testProtocol(standbyLock);

test('a store that fails over asynchronously is not good enough for a lock', async () => {
  const request = { workload: 'standby-lock', nemesis: ['partition'], settings: { store: 'async-failover' }, runs: 50 };
  expect(await breaks('exclusive-grants', request)).toBe(true);
});
