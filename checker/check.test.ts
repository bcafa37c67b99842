import { expect, test } from 'vitest';
import { check } from './check.ts';
import { casRegister, kv, linearizable, multiRegister, mutex } from './linearizability/linearizable.ts';
import { illegal } from './linearizability/model.ts';
import { done, inTurn } from './testing/script.ts';

const register = {
  initial: null,
  step(value, { f, input, output, outcome }) {
    if (outcome === 'info') return f === 'write' ? input : value;
    if (f === 'write') return output === input ? input : illegal;
    return output === value ? value : illegal;
  },
};
const lock = { initial: false, step: (held, { f }) => (held === (f === 'acquire') ? illegal : !held) };

const writes = [done(0, 'write', 1), done(0, 'write', 1), done(0, 'write', 2)];
const lostReads = [done(1, 'read', null, { type: 'info' }), done(2, 'read', null, { type: 'fail' })];

test.for([
  [casRegister, [...writes, ...lostReads, done(3, 'cas', [2, 3], { type: 'info' })]],
  [kv, [done(0, 'put', 'a'), done(0, 'append', 'b')]],
  [multiRegister, [done(0, 'txn', [['write', 'x', 1]])]],
  [mutex, [done(0, 'acquire')]],
  [linearizable(register), [...writes, ...lostReads]],
])('a history in which no operation saw the state is inconclusive (%#)', async ([judge, operations]) => {
  expect(await check(inTurn(...operations), judge)).toMatchObject({
    verdict: 'inconclusive',
    reasons: ['no guarantee was tested: no operation ever saw the state'],
  });
});

test.for([
  [casRegister, [...writes, done(0, 'cas', [1, 3], { type: 'fail', error: 'mismatch' })]],
  [linearizable(register), [...writes, done(0, 'read', 2)]],
  [linearizable(register), [done(0, 'read', null)]],
  [linearizable(lock), [done(0, 'acquire')]],
])('one operation that saw it is enough for a pass (%#)', async ([judge, operations]) => {
  const { verdict, remarks } = await check(inTurn(...operations), judge);
  expect([verdict, remarks]).toEqual(['pass', undefined]);
});

test.for([
  [[], 'inconclusive'],
  [['untested', 'unsupported'], 'inconclusive'],
  [['untested', 'held'], 'pass'],
])('guarantees that are %j give the verdict %s', async ([statuses, verdict]) => {
  const guarantees = statuses.map((status) => ({ name: status, status }));
  const judge = { name: 'own', guarantees: statuses, judge: () => ({ guarantees, violations: [], findings: [] }) };
  expect((await check(inTurn(...writes), judge)).verdict).toBe(verdict);
});

test.for([
  ['fail', /only 1 of 2001 operations succeeded/],
  ['ok', /Only 1 of 2001 operations saw the state/],
])('a pass that rests on very little says so, where the writes end in %s', async ([type, remark]) => {
  const many = Array.from({ length: 2000 }, () => done(0, 'write', 1, { type }));
  const { verdict, remarks } = await check(inTurn(done(0, 'read', null), ...many), casRegister);
  expect(verdict).toBe('pass');
  expect(remarks[0]).toMatch(remark);
});
