import { expect, test } from 'vitest';
import { event, judged, until, up } from '../testing/script.ts';
import { viewBarrier } from './judge.ts';

const changing = (ms, node, view, members = ['a', 'b']) => event(ms, node, 'changing', null, { view, members });
const callback = (ms, node, view, seen = { b: 7 }) => event(ms, node, 'callback', null, { view, seen });
const work = (ms, node, view) => event(ms, node, 'work', null, { view });
const commit = (ms, revision, ending) => event(ms, 'b', 'commit', null, { view: 1, revision }, ending);
const opening = [
  ...['a', 'b'].flatMap((node) => [up(0, node), changing(10, node, 1), callback(20, node, 1), work(30, node, 1)]),
  commit(40, 7),
];

test.each([
  ['one-view-at-a-time/work-in-old-view', [changing(50, 'a', 2), callback(60, 'a', 2), work(70, 'b', 1)]],
  ['sees-prior-writes/peer-write-missed', [changing(50, 'a', 2), commit(55, 8), callback(60, 'a', 2)]],
  ['sees-prior-writes/backlog-missed', [changing(50, 'a', 2, ['a']), callback(60, 'a', 2, { b: 6 })]],
  ['no-stale-callback/stale-callback', [changing(50, 'a', 2), changing(55, 'a', 3), callback(60, 'a', 2)]],
  ['no-stale-callback/stale-callback', [changing(50, 'a', 2), event(55, 'a', 'cancel'), callback(60, 'a', 2)]],
  ['no-stale-callback/stale-callback', [callback(60, 'a', 1)]],
  ['no-stale-callback/stale-callback', [changing(50, 'a', 2), up(55, 'a'), callback(60, 'a', 2)]],
  ['recovers/no-common-view', [work(3500, 'a', 1), until(5000)]],
  ['recovers/no-common-view', [event(100, 'b', 'down'), work(3500, 'a', 1), until(5000)]],
])('finds %s, and nothing else', async (anomaly, events) => {
  expect((await judged(viewBarrier, opening, events)).broken).toEqual([anomaly]);
});

test('a departed write that was unanswered, or answered after the sync began, need not be seen', async () => {
  const late = [commit(45, 8, { type: 'info' }), commit(46, 9, { took: 10 })];
  const { verdict } = await judged(viewBarrier, opening, late, changing(50, 'a', 2, ['a']), callback(60, 'a', 2));
  expect(verdict).toBe('pass');
});

test('a sound change of view holds every guarantee', async () => {
  const change = ['a', 'b'].flatMap((node) => [
    changing(50, node, 2),
    changing(55, node, 3),
    callback(60, node, 3),
    work(3500, node, 3),
    until(4500),
  ]);
  expect(Object.values((await judged(viewBarrier, opening, change)).status)).toEqual(['held', 'held', 'held', 'held']);
});

test('only a commit that succeeded must say its revision', async () => {
  const rest = [commit(45, undefined, { type: 'info' }), changing(50, 'a', 2), callback(60, 'a', 2)];
  expect((await judged(viewBarrier, opening, rest)).verdict).toBe('pass');
  await expect(judged(viewBarrier, opening, commit(45))).rejects.toThrow('this commit has no "revision"');
});
