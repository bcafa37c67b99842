import { expect, test } from 'vitest';
import { testProtocol } from '../testing/protocol-tests.ts';
import { breaks, summary } from '../testing/seeds.ts';
import { discovery } from './protocol.ts';

testProtocol(discovery, {
  'partial-failure-revokes': 'no-revocation-on-failure',
  'empty-round-revokes': 'no-revocation-on-failure',
  'forget-offset': 'resumes-from-checkpoint',
});

test('discovery passes from the latest offset, where a forgotten one skips messages', async () => {
  const request = { workload: 'discovery', settings: { selector: 'latest' }, runs: 5 };
  expect((await summary(request)).troubles).toEqual([]);
  expect(await breaks('resumes-from-checkpoint', { ...request, bug: 'forget-offset' })).toBe(true);
});
