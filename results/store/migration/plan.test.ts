import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { migratePlan } from './plan.ts';

const saved = JSON.parse(
  readFileSync(new URL('../../testing/saved/8561518/failing/run.json', import.meta.url), 'utf8'),
);
const run = { ...saved, clients: 4, durationSeconds: 9 };
const turn = (fault, fields) => ({ fault, restMs: 10, holdMs: 20, round: 0, offset: 0, pick: 0, ...fields });
const migrated = (...turns) => migratePlan({ workload: [1], turns }, run);

test('an old plan becomes a complete one', () => {
  const faults = [{ fault: 'kill', on: ['leader'], after: '10ms', hold: '20ms' }];
  expect(migrated(turn('kill'))).toEqual({ workload: 'cas', clients: 4, duration: '9s', faults, steps: [1] });
});

test.each([
  [turn('pause', { round: 1, pick: 4 }), { on: ['n2'], optional: true }],
  [turn('client-cut', { pick: 3 }), { on: ['c3', 'c0'] }],
  [turn('client-cut', { targets: ['c1'], from: 'run-start' }), { on: ['c1'], at: '10ms' }],
  [turn('partition', { round: 3, pick: 2 }), { on: ['leader'], bridge: 'n3' }],
  [turn('partition', { round: 1, offset: 2 }), { on: ['leader'], 'one-way': true }],
  [turn('data-loss', { round: 2 }), { on: ['leader'], data: 'earlier' }],
  [turn('clock-drift', { offset: 1 }), { drift: 'slow' }],
  [
    turn('slow-reply', { trigger: { when: { f: 'campaign' }, withinMs: 5 }, leases: { hold: 1.9 }, promptReplies: 2 }),
    { on: undefined, when: { f: 'campaign' }, within: '5ms', hold: '1.9lease', 'prompt-replies': 2 },
  ],
])('the dice of %j decided %j', (old, decided) => {
  expect(migrated(old).faults[0]).toMatchObject(decided);
});

test('a fault keeps its node unless one that it overlaps may have stopped that node', () => {
  const second = (round, pick) =>
    migrated(turn('kill', { round }), turn('pause', { from: 'previous-start', round, pick })).faults[1].on;
  expect([second(1, 1), second(1, 3), second(0, 1)]).toEqual([['n2'], undefined, undefined]);
});
