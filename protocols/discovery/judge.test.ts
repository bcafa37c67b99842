import { expect, test } from 'vitest';
import { discovery } from './judge.ts';
import { event, judged, until, up } from '../testing/script.ts';

const lookup = (ms, queues) =>
  event(ms, 'e', 'lookup', 't', {}, queues ? { output: { queues } } : { type: 'fail', error: 'timeout' });
const route = (ms, queues) => event(ms, 'broker', 'route', 't', { queues });
const revoke = (ms) => event(ms, 'e', 'revoke', 'q1', { topic: 't' });
const open = (ms, node, offset, source = 'checkpoint') => event(ms, node, 'open', 'q1', { offset, source });
const consume = (ms, from, to, queue = 'q1') => event(ms, 'r', 'consume', queue, { from, to });
const close = event(60, 'r', 'close', 'q1');
const opening = [
  up(0, 'e'),
  up(0, 'r'),
  route(0, ['q1']),
  lookup(10, ['q1']),
  event(20, 'e', 'assign', 'q1', { topic: 't', reader: 'r' }),
  open(30, 'r', 0, 'selector'),
  consume(35, 0, 8),
  event(40, 'r', 'checkpoint', 'q1', { offset: 5 }),
];

test.each([
  ['no-revocation-on-failure/failed-lookup', [lookup(50), revoke(55)]],
  ['no-revocation-on-failure/empty-lookup', [lookup(50, []), revoke(55)]],
  ['no-revocation-on-failure/listed-queue', [revoke(55)]],
  ['resumes-from-checkpoint/replayed', [close, open(70, 'r', 4)]],
  ['resumes-from-checkpoint/skipped', [close, open(70, 'r', 9)]],
  ['resumes-from-checkpoint/skipped', [consume(70, 9, 10)]],
  ['resumes-from-checkpoint/skipped', [event(50, 'r', 'checkpoint', 'q1', { offset: 20 }), close, open(70, 'r', 20)]],
  [
    'resumes-from-checkpoint/skipped',
    [consume(50, 0, 3, 'q2'), event(70, 'r', 'open', 'q2', { offset: 9, source: 'selector' })],
  ],
  ['resumes-from-checkpoint/selector-reused', [close, open(70, 'r', 5, 'selector')]],
  ['one-reader/two-readers', [open(70, 'other', 5)]],
  ['recovers/unread-queue', [route(50, ['q1', 'q2']), consume(3500, 8, 9), until(4500)]],
  ['recovers/departed-queue-open', [route(50, ['q2']), consume(3500, 0, 1, 'q2'), until(4500)]],
])('finds %s, and nothing else', async (anomaly, events) => {
  expect((await judged(discovery, opening, events)).broken).toEqual([anomaly]);
});

test('a queue that really leaves and returns holds every guarantee', async () => {
  const away = [lookup(45), lookup(50, ['q2']), revoke(55), close, open(70, 'r', 5), consume(3500, 5, 6), until(4600)];
  expect(Object.values((await judged(discovery, opening, away)).status)).toEqual(['held', 'held', 'held', 'held']);
});

test('a change that ends a long stable period is not yet expected to be acted on', async () => {
  expect((await judged(discovery, opening, consume(3500, 8, 9), route(4600, ['q1', 'q2']))).verdict).toBe('pass');
});

test.each([
  ['went down', event(50, 'r', 'down')],
  ['came up afresh', up(50, 'r')],
])('a reader that %s leaves its queue to another', async (_, life) => {
  expect((await judged(discovery, opening, life, open(70, 'other', 5))).verdict).toBe('pass');
});

test('a lookup that succeeded must list its queues', async () => {
  await expect(judged(discovery, opening, event(50, 'e', 'lookup', 't'))).rejects.toThrow(
    'this lookup has no "queues"',
  );
});
