import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plannedStartsOf } from '../../nemesis/schedule.ts';
import { scratch } from '../../testing/cli.ts';
import { shrink } from './shrink.ts';
import { runRequest, unobserved } from '../testing/runs.ts';

const scheduled = (fault) => ({ fault, restMs: 1000, holdMs: 1000, round: 0, offset: 0, pick: 0 });

test('shrinking keeps just the faults, clients and steps that the failure needs', async () => {
  const plan = {
    workload: [1, 2, 3, 4, 5],
    turns: 'abcdefgh'.split('').map(scheduled),
    clients: 9,
    durationSeconds: 60,
  };
  async function runPlan({ workload, turns, clients }) {
    const needed = ['b', 'e'].every((name) => turns.some(({ fault }) => fault === name));
    const fails = needed && clients >= 3 && workload.includes(4);
    return { brokenAtMs: fails ? 12_000 : undefined, startsMs: turns.map((_, at) => 2000 * at + 1000), operations: 1 };
  }
  const workload = { simpler: (steps) => fc.subarray(steps) };
  const smallest = await shrink(workload, { plan, outcome: await runPlan(plan) }, runPlan, unobserved.interrupted);
  expect(smallest).toMatchObject({ workload: [4], turns: [{ fault: 'b' }, { fault: 'e' }], clients: 3 });
});

test('its effort is bounded, and a plan that cannot be made smaller stays', async () => {
  const plan = {
    workload: null,
    turns: Array.from({ length: 1000 }, () => scheduled('a')),
    clients: 200,
    durationSeconds: 60,
  };
  let runs = 0;
  const runPlan = async () => (runs++, { brokenAtMs: undefined, startsMs: [], operations: 1000 });
  const outcome = { brokenAtMs: 1e9, startsMs: plan.turns.map((_, at) => 2000 * at), operations: 1000 };
  expect(await shrink({}, { plan, outcome }, runPlan, unobserved.interrupted)).toBe(plan);
  expect(runs).toBeLessThanOrEqual(150);
});

test.each([
  { workload: 'view-barrier', bug: 'skip-backlog', runs: 200, clients: undefined },
  { workload: 'cas', settings: { store: 'retried-cas' }, durationSeconds: 6 },
  { workload: 'ownership', settings: { tokens: 'off' }, runs: 20 },
])('a failure of $workload shrinks to three faults at most, and the original stays beside it', async (request) => {
  const { record, dir } = (await runRequest(request)).runs.at(-1);
  expect(record.verdict).toBe('violation');
  expect(record.faults).toBeLessThanOrEqual(3);
  expect(Object.values(record.operations).reduce((a, b) => a + b)).toBeLessThan(record.shrunkFrom.operations);
  expect(existsSync(join(dir, 'original', 'history.jsonl'))).toBe(true);
});

test('the suite keeps its failures whole, so that its table shows all that each fault broke', async () => {
  const request = { nemesis: ['lost-reply'], settings: { store: 'retried-cas' }, durationSeconds: 2 };
  const failed = (await runRequest(request)).runs.filter(({ record }) => record.verdict === 'violation');
  expect(failed.map(({ record }) => [record.workload, record.shrunkFrom])).toEqual([['cas', undefined]]);
});

test('two faults that break a guarantee only together still overlap when shrunk', async () => {
  const turns = 'abcdef'
    .split('')
    .map(scheduled)
    .with(3, { ...scheduled('d'), from: 'previous-start', restMs: 400 });
  async function runPlan(plan) {
    const startsMs = plannedStartsOf(plan.turns);
    const [c, d] = ['c', 'd'].map((name) => startsMs[plan.turns.findIndex(({ fault }) => fault === name)]);
    return { brokenAtMs: d - c < 1000 ? d : undefined, startsMs, operations: 1 };
  }
  const plan = { workload: null, turns, clients: 1, durationSeconds: 60 };
  const smallest = await shrink({}, { plan, outcome: await runPlan(plan) }, runPlan, unobserved.interrupted);
  expect(smallest.turns).toMatchObject([{ fault: 'c' }, { fault: 'd', from: 'previous-start' }]);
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
