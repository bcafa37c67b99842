import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chosenFaults, whyMisaimed } from './choose.ts';
import { randomFaults } from './draw.ts';
import { allFaults, faultNamed } from './faults.ts';
import { lengthOf, msOf } from './schedule.ts';

const timing = { ttlMs: 1000, electionMs: 1000 };
const run = { timing, nodes: ['n1', 'n2', 'n3'], clients: 4, attempt: 1 };
const drawn = (names, durationMs, { unaffected = {}, ...others } = {}) =>
  randomFaults({ ...run, faults: chosenFaults(names, unaffected), durationMs, ...others });
const sample = (...args) => fc.sample(drawn(...args), { seed: 1, numRuns: 1 })[0];

const durations = fc.integer({ min: 500, max: 120_000 });
const names = allFaults.map(({ name }) => name);
const cases = fc
  .tuple(fc.subarray(names, { minLength: 1 }), durations)
  .chain(([chosen, durationMs]) => drawn(chosen, durationMs).map((faults) => ({ chosen, durationMs, faults })));

test('each fault is required once, however short the run, and the faults fill the duration', () => {
  const property = fc.property(cases, ({ chosen, durationMs, faults }) => {
    const required = faults.filter(({ optional }) => !optional).map(({ fault }) => fault);
    expect(required.sort()).toEqual(chosen.toSorted());
    expect(Math.abs(lengthOf(faults, timing) - durationMs)).toBeLessThanOrEqual(faults.length);
  });
  fc.assert(property, { seed: 1 });
});

test('a drawn fault has targets and parameters that a scenario could have', () => {
  const property = fc.property(cases, ({ faults }) => {
    for (const planned of faults) {
      const { fault, on, after: _after, hold: _hold, optional: _optional, ...parameters } = planned;
      expect(on === undefined).toBe(fault === 'outage');
      expect(whyMisaimed(planned, { ...run, lacks: {} })).toBeUndefined();
      expect(faultNamed(fault).parameters?.parse(parameters) ?? {}).toEqual(parameters);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('no two faults have a parameter of the same name, since a scenario has one field for it', () => {
  const fields = allFaults.flatMap(({ parameters }) => Object.keys(parameters?.shape ?? {}));
  expect(fields).toEqual([...new Set(fields)]);
});

test('the parts of a+b are in force together, and the next fault waits for them all', () => {
  const schedules = durations.chain((ms) => drawn(['partition+client-cut+kill', 'pause'], ms));
  const property = fc.property(schedules, (faults) => {
    for (const [at, first] of faults.entries()) {
      if (first.fault !== 'partition') continue;
      const [second, third, next] = faults.slice(at + 1);
      expect([first, second, third, next].map((one) => one?.overlap)).toEqual([undefined, true, true, undefined]);
      const holds = [first, second].map(({ hold }) => msOf(hold, timing));
      expect(msOf(second.after, timing) + msOf(third.after, timing)).toBeLessThan(Math.min(...holds));
    }
  });
  fc.assert(property, { seed: 1 });
});

test('a further attempt has other clients, and a fault that leaves the nodes alone names none', () => {
  const [[first], [second]] = [1, 2].map((attempt) =>
    sample(['clock-jump'], 1000, { attempt, unaffected: { 'clock-jump': 'nodes' } }),
  );
  expect([first.on.length, second.on.length, second.on[0]]).toEqual([2, 2, first.on[1]]);
  expect(sample(['clock-jump'], 1000)[0].on).toEqual(['leader', ...first.on]);
});
