import { expect, test } from 'vitest';
import { runWorkload } from '../runner/testing/runs.ts';
import { ownership } from '../workloads/ownership.ts';

const casOnly = ({ get, tryAcquire }) => ({ get, tryAcquire });

test.each([
  ['sound', {}],
  ['stale', { reads: 'serializable' }],
])('leases on a CAS keep every guarantee under every fault, with %s reads', async (_, settings) => {
  for (const seed of [1, 2, 3]) {
    const { record } = await runWorkload(ownership, { seed, settings, durationSeconds: 30 }, casOnly);
    expect(record).toMatchObject({ verdict: 'pass', leases: 'built-on-cas' });
    expect(record.guarantees.map(({ status }) => status)).toEqual(['held', 'held', 'held', 'held']);
  }
});

test('they are no safer than the CAS', async () => {
  const careless = ({ get, put }) => ({ get, tryAcquire: (key, _, next) => put(key, next).then(() => true) });
  const { record } = await runWorkload(ownership, { nemesis: [], durationSeconds: 60 }, careless);
  expect(record.violations.map(({ guarantee }) => guarantee)).toContain('exclusive-grants');
});
