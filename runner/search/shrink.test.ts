import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plannedStartsOf } from '../../nemesis/schedule.ts';
import { scratch } from '../../testing/cli.ts';
import { Shrinker } from './shrink.ts';
import { runRequest } from '../testing/runs.ts';

const timing = { ttlMs: 1000 };
const planned = (fault) => ({ fault, after: '1s', hold: '1ttl' });
const planWith = (fields) => ({ steps: null, clients: 9, duration: '60s', ...fields });

/** The smallest plan, if any is smaller. `brokenAt` says when a plan fails, given when its faults start. */
function shrink(plan, brokenAt, { workload = {}, operations = 1 } = {}) {
  function outcomeOf(tried) {
    const startsMs = plannedStartsOf(tried.faults, timing);
    return { brokenAtMs: brokenAt(tried, startsMs), startsMs, operations };
  }
  const shrinker = new Shrinker(plan, outcomeOf(plan), workload, timing);
  const tries = shrinker.tries();
  for (let next = tries.next(); !next.done;) next = tries.next(outcomeOf(next.value));
  return shrinker.smallest;
}

test('shrinking keeps just the faults, clients and steps that the failure needs', () => {
  const faults = 'abcdefgh'.split('').map((name) => ({ ...planned(name), on: ['n1', 'c6', 'c7', 'c8'] }));
  function brokenAt({ steps, faults: kept, clients }) {
    const needed = ['b', 'e'].every((name) => kept.some(({ fault }) => fault === name));
    return needed && clients >= 3 && steps.includes(4) ? 12_000 : undefined;
  }
  const workload = { simpler: (steps) => fc.subarray(steps) };
  const smallest = shrink(planWith({ steps: [1, 2, 3, 4, 5], faults }), brokenAt, { workload });
  expect(smallest).toMatchObject({ steps: [4], faults: [{ fault: 'b' }, { fault: 'e' }], clients: 3 });
  expect(smallest.faults[0].on.join()).toMatch(/^n1,c[0-2](,c[0-2])?$/);
});

test('its effort is bounded, and a plan that cannot be made smaller stays', () => {
  const plan = planWith({ faults: Array.from({ length: 200 }, () => planned('a')), clients: 200 });
  let runs = 0;
  expect(shrink(plan, () => (runs++ === 0 ? 1e9 : undefined), { operations: 1000 })).toBeUndefined();
  expect(runs).toBeLessThanOrEqual(151);
});

test('the suite keeps its failures whole, so that its table shows all that each fault broke', async () => {
  const request = { nemesis: ['lost-reply'], settings: { store: 'retried-cas' }, durationSeconds: 2 };
  const failed = (await runRequest(request)).runs.filter(({ record }) => record.verdict === 'violation');
  expect(failed.map(({ record }) => [record.workload, record.shrunkFrom])).toEqual([['cas', undefined]]);
});

test('two faults that break a guarantee only together still overlap when shrunk', () => {
  const faults = 'abcdef'
    .split('')
    .map(planned)
    .with(3, { ...planned('d'), overlap: true, after: '400ms' });
  const smallest = shrink(planWith({ faults, clients: 1 }), (plan, startsMs) => {
    const [c, d] = ['c', 'd'].map((name) => startsMs[plan.faults.findIndex(({ fault }) => fault === name)]);
    return d - c < 1000 ? d : undefined;
  });
  expect(smallest.faults).toMatchObject([{ fault: 'c' }, { fault: 'd', overlap: true }]);
});

test('a shrunk run keeps its accepted violation beside the new one, and the fault that caused them', async () => {
  const accepted = join(scratch(), 'expectations.yaml');
  writeFileSync(
    accepted,
    'accept: [{ workload: ownership, fault: partition, guarantee: rising-tokens, reason: known }]',
  );
  const settings = { store: 'async-failover' };
  const batch = await runRequest({
    workload: 'ownership',
    nemesis: ['partition'],
    settings,
    durationSeconds: 4,
    expect: accepted,
  });
  const [{ record }] = batch.runs;
  expect(record.shrunkFrom.clients).toBeGreaterThan(record.clients);
  expect(new Set(record.violations.map(({ accepted }) => accepted))).toEqual(new Set(['known', undefined]));
  expect([record.landed, batch.unseen]).toEqual([{ partition: 1 }, []]);
});
