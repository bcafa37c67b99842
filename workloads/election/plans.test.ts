import { expect, test } from 'vitest';
import { chosenFaults } from '../../nemesis/choose.ts';
import { searchPlan } from './plans.ts';

const request = {
  faults: chosenFaults(['kill', 'client-cut', 'lost-reply', 'clock-jump', 'pause+client-cut'], {}),
  timing: { ttlMs: 1000, electionMs: 2000 },
};

test.each([2, 3, 5, 7, 40])('%i shards have each fault and phase once between them', (count) => {
  const sharesOf = (shard) => searchPlan({ ...request, shard }).steps.search.only;
  const shares = Array.from({ length: count }, (_, at) => sharesOf({ index: at + 1, count }));
  const byText = (a, b) => a.localeCompare(b);
  expect(shares.flat().sort(byText)).toEqual(sharesOf({ index: 1, count: 1 }).sort(byText));
  expect(Math.max(...shares.map(({ length }) => length))).toBeLessThanOrEqual(
    Math.ceil(shares.flat().length / count) + 1,
  );
});

test('a fault that can strike both sides is tried on each', () => {
  const { faults } = searchPlan(request);
  expect(faults.filter(({ fault }) => fault === 'clock-jump').map(({ on }) => on)).toEqual([['c0'], ['leader']]);
  expect(faults.at(-1)).toMatchObject({ fault: 'pause+client-cut', on: ['leader', 'c0'] });
});
