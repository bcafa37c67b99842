import fc from 'fast-check';
import { expect, test } from 'vitest';
import { allFaults } from './faults.ts';
import { lengthOf, randomSchedules } from './schedule.ts';

const timing = { ttlMs: 1000, electionMs: 1000 };

const cases = fc
  .tuple(
    fc.subarray(
      allFaults.map(({ name }) => name),
      { minLength: 1 },
    ),
    fc.integer({ min: 500, max: 120_000 }),
  )
  .chain(([chosen, durationMs]) =>
    randomSchedules(chosen, durationMs, timing).map((schedule) => ({ chosen, durationMs, schedule })),
  );

test('every fault is injected in every round, however short the run', () => {
  const property = fc.property(cases, ({ chosen, schedule }) => {
    for (const round of new Set([0, ...schedule.map((scheduled) => scheduled.round)])) {
      const names = schedule.filter((scheduled) => scheduled.round === round).map(({ fault }) => fault);
      expect(new Set(names)).toEqual(new Set(chosen));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('the faults fill the duration', () => {
  const property = fc.property(cases, ({ durationMs, schedule }) => {
    const total = lengthOf(schedule);
    expect(Math.abs(total - durationMs)).toBeLessThanOrEqual(schedule.length);
  });
  fc.assert(property, { seed: 1 });
});

test('the parts of a+b are in force together, and the next fault waits for them all', () => {
  const names = ['partition+client-cut+kill', 'pause'];
  const schedules = fc.integer({ min: 500, max: 120_000 }).chain((ms) => randomSchedules(names, ms, timing));
  const property = fc.property(schedules, (schedule) => {
    for (const [at, first] of schedule.entries()) {
      if (first.fault !== 'partition') continue;
      const [second, third, next] = schedule.slice(at + 1);
      expect([first.from, second.from, third.from, next?.from]).toEqual([
        undefined,
        'previous-start',
        'previous-start',
        undefined,
      ]);
      expect(second.restMs + third.restMs).toBeLessThan(Math.min(first.holdMs, second.holdMs));
    }
  });
  fc.assert(property, { seed: 1 });
});
