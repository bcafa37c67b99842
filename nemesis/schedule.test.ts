import fc from 'fast-check';
import { expect, test } from 'vitest';
import { faults } from './faults.ts';
import { schedules } from './schedule.ts';

const timing = { ttlMs: 1000, electionMs: 1000 };

const cases = fc
  .tuple(fc.subarray([...faults], { minLength: 1 }), fc.integer({ min: 500, max: 120_000 }))
  .chain(([chosen, durationMs]) =>
    schedules(chosen, durationMs, timing).map((turns) => ({ chosen, durationMs, turns })),
  );

test('every fault has a turn in every round, however short the run', () => {
  const property = fc.property(cases, ({ chosen, turns }) => {
    for (const round of new Set([0, ...turns.map((turn) => turn.round)])) {
      const names = turns.filter((turn) => turn.round === round).map(({ fault }) => fault);
      expect(new Set(names)).toEqual(new Set(chosen.map(({ name }) => name)));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('the turns fill the duration', () => {
  const property = fc.property(cases, ({ durationMs, turns }) => {
    const total = turns.reduce((sum, { restMs, holdMs }) => sum + restMs + holdMs, 0);
    expect(Math.abs(total - durationMs)).toBeLessThanOrEqual(turns.length);
  });
  fc.assert(property, { seed: 1 });
});
