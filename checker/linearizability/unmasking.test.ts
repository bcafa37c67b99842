import { expect, test } from 'vitest';
import { check } from '../check.ts';
import { casRegister } from './linearizable.ts';
import { historyOf } from '../history/pairing.ts';
import { unmasking } from './unmasking.ts';

const done = (f, value, end = {}) => [
  { process: 0, type: 'invoke', f, key: 'k', value },
  { process: 0, type: 'ok', f, key: 'k', value, ...end },
];

const staleRead = [...done('write', 'a'), ...done('write', 'b'), ...done('read', 'a')];
const falseMismatch = done('cas', ['b', 'x'], { type: 'fail', error: 'mismatch' });
const twoWinners = [...done('cas', ['b', 'c']), ...done('cas', ['b', 'd'])];

test.each([
  [staleRead, ['stale-read']],
  [
    [...staleRead, ...twoWinners],
    ['stale-read', 'two-cas-winners'],
  ],
  [
    [...staleRead, ...falseMismatch, ...twoWinners],
    ['stale-read', 'false-mismatch', 'two-cas-winners'],
  ],
])('what lies behind the first violation of a key is found, and nothing else: %#', async (events, anomalies) => {
  const { violations } = await check(historyOf(events), unmasking(casRegister));
  expect(violations.map(({ anomaly }) => anomaly)).toEqual(anomalies);
});

test('a second look that runs out of time says so, since an accepted violation may then hide a new one', async () => {
  const outOfTime = { guarantees: [{ name: 'linearizable', status: 'inconclusive' }], violations: [], findings: [] };
  const slow = {
    ...casRegister,
    judge: (history, options) =>
      history.operations.some(({ f }) => f === 'read') ? casRegister.judge(history, options) : outOfTime,
  };
  const { findings } = await check(historyOf([...staleRead, ...twoWinners]), unmasking(slow));
  expect(findings.map(({ kind }) => kind)).toEqual(['undecided-key']);
});
