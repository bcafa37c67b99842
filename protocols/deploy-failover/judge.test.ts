import { expect, test } from 'vitest';
import { deployFailover } from './judge.ts';
import { event, judged, until, up } from '../testing/script.ts';

const opening = [
  up(0, 'a'),
  up(0, 'b'),
  event(0, 'user', 'submit', null, { tasks: ['t1', 't2'] }),
  event(10, 'a', 'active'),
  event(20, 'a', 'store', 't1', { state: 'DEPLOYING' }),
  event(50, 'a', 'down'),
  event(1000, 'b', 'active'),
];
const worker = (ms, f, task) => event(ms, 'worker', f, task);
const status = (ms, value) => event(ms, 'b', 'status', null, { status: value });
const had = worker(30, 'start', 't1');

test.each([
  ['runs-once/second-copy', [had, event(1010, 'b', 'deploy', 't1'), worker(1020, 'start', 't1')]],
  ['at-most-one-restore/needless-restore', [had, event(1010, 'b', 'restore', 't1')]],
  [
    'at-most-one-restore/needless-restore',
    [worker(1005, 'start', 't1'), event(1008, 'b', 'ask'), event(1010, 'b', 'restore', 't1')],
  ],
  ['at-most-one-restore/second-restore', [event(1010, 'b', 'restore', 't1'), event(1020, 'b', 'restore', 't2')]],
  ['no-visible-failure/job-failed', [status(1010, 'FAILING')]],
  ['job-finishes/missing-output', [had, worker(500, 'output', 't1'), status(1010, 'FINISHED')]],
  ['job-finishes/stuck-job', [had, until(5000)]],
  ['job-finishes/stuck-job', [had, worker(3500, 'output', 't1'), until(20_000)]],
])('finds %s, and nothing else', async (anomaly, events) => {
  expect((await judged(deployFailover, opening, events)).broken).toEqual([anomaly]);
});

test.each([
  [
    'a restore that starts the other tasks afresh too',
    [had, event(1010, 'b', 'restore', 't2'), worker(1020, 'start', 't1')],
  ],
  [
    'a restore by a deposed master beside that of its successor',
    [up(60, 'c'), event(70, 'c', 'active'), event(1005, 'c', 'restore', 't1'), event(1010, 'b', 'restore', 't1')],
  ],
  ['tasks that run for long', [had, worker(1020, 'start', 't2'), until(20_000)]],
  ['a job that waits for a master', [up(5, 'worker'), had, event(1010, 'b', 'down'), until(20_000)]],
])('excuses %s', async (_, events) => {
  expect((await judged(deployFailover, opening, events)).verdict).toBe('pass');
});

test('a restore is allowed for each failover, and both sides of the window are counted', async () => {
  const first = [event(1010, 'b', 'restore', 't1'), worker(1020, 'start', 't1'), worker(1030, 'output', 't1')];
  const one = await judged(deployFailover, opening, first);
  expect([one.verdict, one.status['at-most-one-restore'], one.status['job-finishes']]).toEqual([
    'pass',
    'untested',
    'untested',
  ]);

  const second = [
    event(1040, 'b', 'store', 't2', { state: 'DEPLOYING' }),
    event(1050, 'b', 'down'),
    worker(1060, 'start', 't2'),
    up(1500, 'a'),
    event(2000, 'a', 'active'),
    event(2010, 'a', 'deploy', 't2'),
    worker(2020, 'output', 't2'),
    status(2030, 'FINISHED'),
  ];
  const both = await judged(deployFailover, opening, first, second);
  expect(Object.values(both.status)).toEqual(['held', 'held', 'held', 'held']);
  expect(both.findings[0].explanation).toMatch('1 when the worker had it, 1 when it had not');
});
