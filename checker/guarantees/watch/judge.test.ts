import { expect, test } from 'vitest';
import { BadHistory } from '../../history/history.ts';
import { historyOf } from '../../history/pairing.ts';
import { watch } from './judge.ts';

const call = (f, key, value, type = 'ok') => ['invoke', type].map((type) => ({ process: 0, type, f, key, value }));
const write = (value, type) => call('write', 'w-k', value, type);
const told = (value, key = 'w-k') => call('notify', key, { watch: 'w', value });
const subscribe = (type) => call('watch', 'w-', { watch: 'w', recoveryMs: 1000 }, type);
const unwatch = call('unwatch', 'w-', { watch: 'w' });
const mark = (f) => [{ process: 'nemesis', type: 'info', f }];

/** Events are a millisecond apart, and a number among them is a wait. */
function judge(...parts) {
  let ms = 0;
  const events = parts.flat().flatMap((part) => {
    ms += typeof part === 'number' ? part : 1;
    return typeof part === 'number' ? [] : { ...part, time: ms * 1e6 };
  });
  return watch.judge(historyOf(events), {});
}

test.each([
  ['skipped and repeated values', [write('a'), write('b'), write('c'), told('a'), told('c'), told('c')], []],
  ['the absence of a key before its first write', [write('a'), told(null), told('a')], []],
  ['an unknown write that lands late', [write('a', 'info'), write('b'), told('b'), told('a')], []],
  ['an unknown write that hides the last one', [write('a', 'info'), write('b'), told('a')], []],
  ['an unknown write that never lands', [write('a'), told('a'), write('b', 'info')], []],
  ['an unknown delete that lands late', [write(null, 'info'), write('a'), told('a'), told(null)], []],
  ['a key that comes and goes unseen', [write('a'), told('a'), write(null), told(null), write('b'), write(null)], []],
  ['an older value', [write('a'), write('b'), told('b'), told('a'), told('b')], ['reordered-change']],
  ['an older delete', [write(null), write('a'), told('a'), told(null), told('a')], ['reordered-change']],
  [
    'a value from before a delete',
    [write('a'), write('b'), write(null), told('a'), told(null), told('b'), told(null)],
    ['reordered-change'],
  ],
  [
    'a value between two deletes',
    [write('a'), write(null), write('b'), write(null), told('a'), told(null), told('b'), told(null)],
    [],
  ],
  [
    'a value that only the return tells',
    [write('a'), told('a').with(0, { ...told('a')[0], value: { watch: 'w' } })],
    [],
  ],
  ['an unknown write twice', [write('a', 'info'), write('b'), told('a'), told('b'), told('a')], ['reordered-change']],
  ['a value before its write', [told('a'), write('a'), told('a')], ['invented-change']],
  ['a delete that nobody sent', [write('a'), told('a'), told(null), told('a')], ['invented-change']],
  ['a failed write', [write('a', 'fail'), told('a')], ['failed-write-delivered']],
  ['a key outside the prefix', [call('write', 'x', 'a'), told('a', 'x')], ['key-outside-prefix']],
  ['a lost write', [write('a'), told('a'), write('b')], ['missed-change']],
  ['a lost delete', [write('a'), told('a'), write(null)], ['missed-change']],
  ['silence', [write('a')], ['missed-change']],
])('%s', (_, parts, expected) => {
  const { violations } = judge(subscribe(), ...parts, 1000, unwatch);
  expect([...new Set(violations.map(({ anomaly }) => anomaly))]).toEqual(expected);
});

test('a key that vanishes is told with its last write, and the store is named as a possible cause', () => {
  const [{ explanation, story }] = judge(subscribe(), write('a'), told('a'), told(null)).violations;
  expect(explanation).toContain('the store lost the writes');
  expect(story.map(({ text }) => text)).toEqual([
    'sent "a", which was acknowledged',
    'was told of "a"',
    'was told of a delete',
  ]);
  expect(judge(subscribe(), write('a'), told('a'), told('b')).violations[0].explanation).not.toContain('the store');
});

test.each([
  ['held', 'the change arrives', [subscribe(), write('a'), told('a')]],
  ['untested', 'the watch ends within the bound', [subscribe(), write('a'), 900, unwatch]],
  ['untested', 'the history is cut off', [subscribe(), write('a'), 5000, write('b', 'fail')]],
  ['untested', 'the last heal is recent', [subscribe(), mark('start'), write('a'), 5000, mark('stop'), 900, unwatch]],
  ['untested', 'a fault is never healed', [subscribe(), write('a'), mark('start'), 5000, unwatch]],
  ['untested', 'the write came before the watch', [write('a'), subscribe(), 5000, unwatch]],
  ['inconclusive', 'no watch succeeds', [subscribe('info'), write('a'), 5000]],
  ['inconclusive', 'no write succeeds', [subscribe(), write('a', 'info'), 5000, unwatch]],
])('last-change-arrives is %s when %s', (status, _, parts) => {
  expect(judge(...parts).guarantees[2].status).toBe(status);
});

test.each([
  ['an unknown operation', [call('read', 'k', null)]],
  ['a value written twice', [write('a'), write('a')]],
  ['a notification without a watch', [told('a')]],
])('refuses %s', (_, parts) => {
  expect(() => judge(...parts)).toThrow(BadHistory);
});
