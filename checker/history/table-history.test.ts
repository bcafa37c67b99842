import { expect, test } from 'vitest';
import { done, jsonl } from '../testing/script.ts';
import { parseHistory } from './read.ts';
import { hasKeys, keyGroupsOf, outcomeCounts, tableOf } from './table-history.ts';

const text = jsonl([
  ...done(0, 'write', { a: 1 }, { key: 'x' }),
  ...done('c1', 'cas', [-1, 'b'], { key: [1, 2], type: 'fail', error: 'mismatch' }),
  ...done(100, 'read', 2 ** 40, { key: 'x', time: 5, client: 'c4' }),
  { process: 0, type: 'invoke', f: 'write', key: [1, 2], value: [[1], 2] },
]);

const answers = (history) => ({
  counts: outcomeCounts(history),
  keyed: hasKeys(history),
  groups: keyGroupsOf(history).map((group) => [group.key, group.size, group.operations()]),
});

test('the table gives the same answers as the objects, without building them', () => {
  const history = parseHistory(text);
  const fromTable = answers(history);
  expect(tableOf(history)).toBeDefined();
  expect(fromTable).toEqual(answers({ ...history }));
  expect(fromTable).toMatchObject({
    counts: { ok: 2, fail: 1, info: 1 },
    groups: [
      ['x', 2, [{ input: { a: 1 } }, { process: 100, client: 'c4', output: 2 ** 40, calledAt: 5 }]],
      [
        [1, 2],
        2,
        [
          { input: [-1, 'b'], error: 'mismatch' },
          { input: [[1], 2], return: undefined },
        ],
      ],
    ],
  });
});

test('once the objects exist they are the history, changes included', () => {
  const history = parseHistory(text);
  expect(history.operations).toBe(history.operations);
  history.operations[0].outcome = 'fail';
  expect(outcomeCounts(history)).toEqual({ ok: 1, fail: 2, info: 1 });
});
