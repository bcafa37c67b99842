import { expect, test } from 'vitest';
import { NotApplied } from '../../adapters/contract.ts';
import { cas } from '../../workloads/cas.ts';
import { ownership } from '../../workloads/ownership.ts';
import { runWorkload } from '../testing/runs.ts';

const failing = (error) => (store) =>
  Object.fromEntries(Object.keys(store).map((method) => [method, () => Promise.reject(error)]));

test.each([
  [cas, new NotApplied('refused')],
  [cas, new Error('timed out')],
  [ownership, new Error('timed out')],
])('a run of $name in which nothing succeeded is inconclusive', async (workload, error) => {
  const { record } = await runWorkload(workload, { nemesis: [], durationSeconds: 2 }, failing(error));
  expect(record).toMatchObject({ verdict: 'inconclusive', reasons: ['no operation succeeded'] });
});

test('a store that grants nothing more after a fault breaks recovers', async () => {
  let stuck = false;
  function wedging(store) {
    const wedge = (error) => Promise.reject(((stuck = true), error));
    return { ...store, acquire: (...args) => store.acquire(...args).then((grant) => (stuck ? null : grant), wedge) };
  }
  const { record } = await runWorkload(ownership, { nemesis: ['client-cut'], durationSeconds: 9 }, wedging);
  expect(record.violations.map(({ guarantee }) => guarantee)).toEqual(['recovers']);
});
