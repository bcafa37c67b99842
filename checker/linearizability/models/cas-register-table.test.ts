import { expect, test, vi } from 'vitest';
import { makeCasHistory } from '../../../bench/make-cas-history.mjs';
import { check } from '../../check.ts';
import { historyOf } from '../../history/pairing.ts';
import { keyGroupsOf, tableOf } from '../../history/table-history.ts';
import { done, inTurn } from '../../testing/script.ts';
import { casRegister as judge } from '../linearizable.ts';
import { GreedySearch } from '../register/greedy-search.ts';
import { Budget } from '../search/budget.ts';
import { casRegister } from './cas-register.ts';

/** Has the next search answer with these rows. */
function nextOrderIs(rows) {
  vi.spyOn(GreedySearch.prototype, 'run').mockReturnValueOnce(Int32Array.from(rows.keys()));
  vi.spyOn(GreedySearch.prototype, 'takeOrder').mockReturnValueOnce(Int32Array.from(rows));
}

const quickly = (history) =>
  casRegister.quickSearch(undefined, tableOf(history))(keyGroupsOf(history)[0].rows, new Budget());

test('a history gets the same verdict from its table as from its objects', async () => {
  const seen = new Set();
  for (let seed = 1; seed <= 60; seed++) {
    const events = [...makeCasHistory({ ops: 150, bug: [undefined, 'stale-read', 'split-brain'][seed % 3] }, seed)];
    const [fromTable, fromObjects] = [
      await check(historyOf(events), judge),
      await check({ ...historyOf(events) }, judge),
    ];
    expect([fromTable.verdict, fromTable.order?.()]).toEqual([fromObjects.verdict, fromObjects.order?.()]);
    seen.add(fromTable.verdict).add(typeof quickly(historyOf(events)));
  }
  expect([...seen]).toEqual(expect.arrayContaining(['pass', 'violation', 'object']));
});

const script = () =>
  inTurn(
    done(0, 'write', [1, 'a']),
    done(0, 'read', [1, 'a']),
    done(0, 'write', 2),
    done(0, 'cas', [2, 3]),
    done(0, 'cas', [2, 4], { type: 'fail', error: 'mismatch' }),
    done(0, 'write', 5, { type: 'fail' }),
    done(0, 'write', 2, { type: 'info' }),
  );

test('the verifier takes a right order', () => {
  expect(quickly(script())).toEqual({ calls: Int32Array.of(0, 2, 4, 6, 8), observations: 3 });
});

test('the verifier takes a right order that it is handed', () => {
  nextOrderIs([0, 1, 2, 3, 4, 6]);
  expect(quickly(script()).calls).toHaveLength(6);
});

test.for([
  ['leaves out a write', [0, 1, 4]],
  ['leaves out a mismatch', [0, 1, 2, 3]],
  ['has an operation twice', [0, 1, 2, 3, 4, 4]],
  ['has a failed write', [0, 1, 2, 3, 4, 5]],
  ['goes against real time', [2, 3, 4, 0, 1]],
])('the verifier refuses an order that %s', ([, order]) => {
  nextOrderIs(order);
  expect(quickly(script())).toBeUndefined();
});

test.for([
  ['read', done(0, 'read', 2)],
  ['cas', done(0, 'cas', [2, 3])],
  ['mismatch', done(0, 'cas', [1, 3], { type: 'fail', error: 'mismatch' })],
])('the verifier refuses a %s that saw another value', ([, wrong]) => {
  nextOrderIs([0, 1]);
  expect(quickly(inTurn(done(0, 'write', 1), wrong))).toBeUndefined();
});

test('a history without keys passes from its table too', async () => {
  const history = inTurn(done(0, 'write', 1), done(0, 'cas', [1, 2]), done(0, 'read', 2));
  expect((await check(history, judge)).verdict).toBe('pass');
  expect(tableOf(history)).toBeDefined();
});

test('one [key value] pair among many plain values is noticed', async () => {
  const keyed = [
    { process: 0, type: 'invoke', f: 'read', value: ['k', null] },
    { process: 0, type: 'ok', f: 'read', value: ['k', 1] },
  ];
  const events = [...Array(20).keys()].flatMap((value) => [
    { process: 0, type: 'invoke', f: 'read', value: null },
    { process: 0, type: 'ok', f: 'read', value },
  ]);
  await expect(check(historyOf([...events, ...keyed]), judge)).rejects.toThrow(/although line 41 has one/);
});
