import { expect, test } from 'vitest';
import { BadHistory } from '../../history/history.ts';
import { historyOf } from '../../history/pairing.ts';
import { contract } from './judge.ts';

const key = 'one-creator-0-0-k';
const judge = (...events) => contract.judge(historyOf(events.flat()), {});

/** Overlapping creates of one key, with these endings. */
const race = (...endings) => [
  ...endings.map((_, process) => ({ process, type: 'invoke', f: 'create', key, value: `c${process}` })),
  ...endings.map((ending, process) => ({
    process,
    f: 'create',
    ...(ending === 'mismatch' ? { type: 'fail', error: ending } : { type: ending }),
  })),
];
const call = (f, value, output = value, of = key) => [
  { process: 9, type: 'invoke', f, key: of, value },
  { process: 9, type: 'ok', f, key: of, value: output },
];

test.each([
  ['one winner', 'held', [race('ok', 'mismatch'), call('read', null, 'c0')]],
  ['two winners', 'broken', [race('ok', 'ok', 'info')]],
  ['no winner', 'broken', [race('mismatch', 'mismatch')]],
  ["a loser's value", 'broken', [race('ok', 'mismatch'), call('read', null, 'c1')]],
  ['an unknown racer that may have won', 'inconclusive', [race('info', 'mismatch'), call('read', null, 'c0')]],
  ['a lone client', 'untested', [race('ok'), call('read', null, 'c0')]],
])('a race with %s is %s', (_, status, events) => {
  expect(judge(...events).guarantees.find(({ name }) => name === 'one-creator').status).toBe(status);
});

test('concludes nothing from a read that overlaps a write', () => {
  const [[write, written], [read, seen]] = [call('write', 'a'), call('read', null, null)];
  expect(judge(write, { ...read, process: 1 }, written, { ...seen, process: 1 }).violations).toEqual([]);
});

test.each([
  ['an unknown operation', call('append', 'a')],
  ['a key of another workload', call('read', null, null, 'p0')],
  ['a cas without a pair', call('cas', 'a')],
  ['a scan without entries', call('scan', null, 'a')],
])('refuses %s', (_, events) => {
  expect(() => judge(events)).toThrow(BadHistory);
});
