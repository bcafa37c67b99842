import { expect, test } from 'vitest';
import { testProtocol } from '../testing/protocol-tests.ts';
import { breaks } from '../testing/seeds.ts';
import { standbyLock } from './protocol.ts';

testProtocol(standbyLock, {
  'passive-contends': 'only-active-contend',
  'ignore-auto-start': 'stays-out-until-started',
  'stop-keeps-serving': 'serves-only-while-holding',
  'double-start': 'stays-out-until-started',
});

test('a store that fails over asynchronously is not good enough for a lock', async () => {
  const request = { workload: 'standby-lock', nemesis: ['partition'], settings: { store: 'async-failover' }, runs: 50 };
  expect(await breaks('exclusive-grants', request)).toBe(true);
});
