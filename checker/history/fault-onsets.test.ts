import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../check.ts';
import { ownership } from '../guarantees/ownership/judge.ts';
import { casRegister } from '../linearizability/linearizable.ts';
import { done } from '../testing/script.ts';
import { onsetsOf, periodOf } from './fault-onsets.ts';
import { historyOf } from './pairing.ts';

const mark = (f, fault, landed = true) => ({ process: 'nemesis', type: 'info', f, value: { fault, landed } });
const fault = (name, landed) => [mark('start', name), mark('stop', name, landed)];
/** One event each millisecond. */
const timed = (...events) => historyOf(events.flat(9).map((event, at) => ({ ...event, time: at * 1e6 })));

async function periodsOfKinds(history, judge) {
  const { violations } = await check(history, judge);
  const onsets = onsetsOf(history.marks);
  return [...new Set(violations.map(({ anomaly, time }) => `${anomaly} ${periodOf(onsets, time)}`))].sort();
}

test('an onset is the first time that a fault landed, alone or beside others', () => {
  const overlap = [mark('start', 'kill'), fault('partition'), mark('stop', 'kill')];
  expect(onsetsOf(timed(fault('pause', false), fault('kill'), fault('kill'), overlap).marks)).toEqual([
    { time: 2e6, faults: ['kill'] },
    { time: 7e6, faults: ['kill', 'partition'] },
  ]);
});

const plants = {
  'stale-read': (a, b) => [done(0, 'write', a), done(1, 'write', b), done(2, 'read', a)],
  'lost-write': (a, b, c) => [done(0, 'write', a), done(1, 'write', b), done(2, 'cas', [a, c])],
  'unwritten-value': (a) => [done(0, 'read', a)],
};

test('a register names each kind in each period that has it, and in no other', () => {
  const period = fc.array(fc.constantFrom(...Object.keys(plants)), { maxLength: 8 });
  return fc.assert(
    fc.asyncProperty(fc.tuple(period, period, period), async (periods) => {
      let value = 0;
      const [first, second, third] = periods.map((kinds) =>
        kinds.map((kind) => plants[kind](++value, ++value, ++value)),
      );
      const history = timed(first, fault('kill'), second, fault('partition'), third);
      const planted = periods.flatMap((kinds, at) => kinds.map((kind) => `${kind} ${at}`));
      expect(await periodsOfKinds(history, casRegister)).toEqual([...new Set(planted)].sort());
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('an anomaly that only a search finds is found again after the first fault', async () => {
  const unnamed = (a, process) => [
    done(0, 'write', a),
    done(process, 'write', a, { type: 'info' }),
    ...['b', 'c'].flatMap((value) => [done(0, 'write', a + value), done(0, 'cas', [a, `${a}${value}2`])]),
  ];
  const kinds = (...events) => periodsOfKinds(timed(...events), casRegister);
  expect(await kinds(unnamed('x', 5), fault('kill'), unnamed('y', 6))).toEqual(['no-order 0', 'no-order 1']);
  expect(await kinds(unnamed('x', 5), fault('kill'), done(0, 'write', 1), done(0, 'read', 1))).toEqual(['no-order 0']);
});

test('two owners count from when the second got the key, and many of them hide none in another period', async () => {
  const twoOwners = (key) => ['a', 'b'].map((owner, at) => done(at, 'acquire', { owner, ttlMs: 9000 }, { key }));
  const many = Array.from({ length: 20 }, (_, key) => twoOwners(key));
  expect(await periodsOfKinds(timed(many, fault('kill')), ownership)).toEqual(['two-owners 0']);
  const history = timed(many, fault('kill'), twoOwners('late'));
  expect(await periodsOfKinds(history, ownership)).toEqual(['two-owners 0', 'two-owners 1']);
});
