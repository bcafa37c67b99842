import { describe, expect, test } from 'vitest';
import { makeCollectionHistory } from '../../bench/make-collection-history.mjs';
import queueModel from '../../bench/checker-queue-model.mjs';
import { check } from '../check.ts';
import { historyOf } from '../history/pairing.ts';
import { done, inTurn } from '../testing/script.ts';
import * as models from './linearizable.ts';
import { illegal } from './model.ts';
import { randomHistory } from './testing/random-history.ts';

const { casRegister, counter, fencedMutex, kv, linearizable, multiRegister, mutex } = models;
const { queue, reentrantMutex, semaphore, set, stack, unorderedQueue } = models;

const judged = (judge, ...operations) => check(inTurn(...operations), judge);
const answers = (process, f, output, rest) => done(process, f, null, { output, ...rest });
const enqueued = (...values) => values.flatMap((value) => done(0, 'enqueue', value));
const together = (...operations) => [...operations.map(([call]) => call), ...operations.map(([, end]) => end)];

describe('long histories', () => {
  test.for([queue, unorderedQueue, stack, set, counter])('of a $name are decided', async (judge) => {
    const verdictOf = async (shape) =>
      (await check(historyOf(makeCollectionHistory(judge.name, { ops: 8000, ...shape }, 3)), judge)).verdict;
    expect(await verdictOf({ unknown: 0.02 })).toBe('pass');
    expect(await verdictOf({ swap: true })).toBe('violation');
  });

  test.for(['early', 'late'])("are decided by a user's model where operations take effect %s", async (effect) => {
    const history = historyOf(makeCollectionHistory('queue', { ops: 3000, effect }, 3));
    expect((await check(history, linearizable(queueModel))).verdict).toBe('pass');
  });

  test("are decided by a user's model where answers were lost", async () => {
    const history = historyOf(makeCollectionHistory('queue', { ops: 500, effect: 'early', unknown: 0.03 }, 3));
    expect((await check(history, linearizable(queueModel))).verdict).toBe('pass');
  });
});

test('an unordered queue passes where the order rests on which value an unanswered dequeue took', async () => {
  expect((await check(historyOf(randomHistory('unordered-queue', 12265, 15)), unorderedQueue)).verdict).toBe('pass');
});

test.for([
  [
    queue,
    [enqueued(1, 2), answers(1, 'dequeue', 2), answers(1, 'dequeue', 1)],
    'out-of-order',
    /gave out 2 while 1 was ahead/,
  ],
  [queue, [enqueued(1), answers(1, 'dequeue', null), answers(1, 'dequeue', 1)], 'false-empty', /empty while it held 1/],
  [queue, [enqueued(1, 2), answers(1, 'drain', [2, 1])], 'out-of-order', /gave out 2/],
  [unorderedQueue, [enqueued(1, 2), answers(1, 'drain', [2])], 'lost-value', /empty while it held 1/],
  [stack, [done(0, 'push', 1), done(0, 'push', 2), answers(1, 'pop', 1)], 'lost-value', /2 was on top/],
  [
    set,
    [done(0, 'add', 1), done(0, 'remove', 1), done(1, 'contains', 1, { output: true })],
    'stale-read',
    /held 1 after/,
  ],
  [counter, [done(0, 'add', 2), answers(0, 'inc', null), done(1, 'read', 2)], 'count-too-low', /at least 3/],
  [
    fencedMutex,
    [answers(0, 'acquire', { fence: 3 }), done(0, 'release'), answers(1, 'acquire', 3)],
    'shared-token',
    /twice/,
  ],
  [reentrantMutex, [done(0, 'acquire'), done(1, 'release')], 'release-by-non-holder', /process 1, which did not/],
  [
    reentrantMutex,
    [done(0, 'acquire', { owner: 'a' }), done(0, 'acquire', { owner: 'b' })],
    'two-holders',
    /the owner "a"/,
  ],
])('a violation is told in the words of its model (%#)', async ([judge, operations, anomaly, headline]) => {
  const { violations } = await judged(judge, operations.flat());
  expect(violations).toMatchObject([{ anomaly, headline: expect.stringMatching(headline) }]);
  expect(violations[0].operations.every(Number.isInteger)).toBe(true);
});

test.for([
  [queue, [enqueued(1, 2), answers(1, 'drain', [1, 2])]],
  [unorderedQueue, [enqueued(1, 2, 3), together(answers(1, 'drain', [3, 1]), answers(2, 'drain', [2]))]],
  [queue, [enqueued(1, 2), answers(1, 'drain', null, { type: 'info' }), answers(2, 'poll', null)]],
  [queue, [done(0, 'offer', 1, { output: false }), answers(1, 'dequeue', null)]],
  [
    queue,
    [done(0, 'enqueue', ['a', 1]), done(0, 'enqueue', ['b', 2]), done(1, 'dequeue', ['b', null], { output: ['b', 2] })],
  ],
  [
    mutex,
    [
      answers(0, 'acquire', true),
      answers(1, 'acquire', false),
      answers(0, 'release', true),
      answers(1, 'release', false),
    ],
  ],
  [reentrantMutex, [done(0, 'acquire', { owner: 'a' }), done(7, 'release', { owner: 'a' })]],
])("drains, refusals, owners and Jepsen's keys are understood (%#)", async ([judge, operations]) => {
  expect((await judged(judge, ...operations)).verdict).toBe('pass');
});

test('a drain finds the queue empty only after it has got its values', async () => {
  const verdictOf = async (values) => {
    const [call, end] = answers(1, 'drain', values);
    return (await judged(unorderedQueue, [call], enqueued(1, 2), [end])).verdict;
  };
  expect(await Promise.all([[2], [1], [2, 1]].map(verdictOf))).toEqual(['violation', 'pass', 'pass']);
});

test('a release that names no owner is refused if the acquires name one', async () => {
  const judging = judged(reentrantMutex, done(0, 'acquire', { owner: 'a' }), done(0, 'release'));
  await expect(judging).rejects.toMatchObject({ line: 3, message: expect.stringContaining('names no owner') });
});

test.for([
  [mutex, [done(0, 'acquire'), done(0, 'release')], done(1, 'acquire'), /No two clients/],
  [set, [done(0, 'read', []), done(0, 'add', 1)], done(1, 'read', [1]), /after any add/],
  [queue, [answers(0, 'dequeue', null), enqueued(1)], answers(1, 'dequeue', 1), /after any enqueue/],
])('a pass that tested little says so (%#)', async ([judge, operations, more, remark]) => {
  expect(await judged(judge, ...operations)).toMatchObject({
    verdict: 'pass',
    remarks: [expect.stringMatching(remark)],
  });
  expect((await judged(judge, ...operations, more)).remarks).toBeUndefined();
});

test('a semaphore says that it ignores a number of permits', async () => {
  const { remarks } = await check(inTurn(done(0, 'acquire', 2), done(1, 'acquire', 1)), semaphore, { initial: 2 });
  expect(remarks).toEqual([expect.stringContaining('each acquire takes one permit')]);
});

test('a drain without an answer may have taken the initial values too', async () => {
  const history = inTurn(answers(1, 'drain', null, { type: 'info' }), answers(2, 'dequeue', null));
  expect((await check(history, queue, { initial: [1, 2] })).verdict).toBe('pass');
});

test('the initial value gives a semaphore its permits, and a queue its values', async () => {
  const three = inTurn(done(0, 'acquire'), done(1, 'acquire'), done(2, 'acquire'));
  expect((await check(three, semaphore, { initial: 3 })).verdict).toBe('pass');
  expect((await check(three, semaphore, { initial: 2 })).violations).toMatchObject([
    { anomaly: 'too-many-holders', operations: [0, 2, 4] },
  ]);
  await expect(check(three, semaphore)).rejects.toThrow(/--initial 2/);
  const taken = inTurn(answers(0, 'dequeue', 'a'));
  expect((await check(taken, queue, { initial: ['a', 'b'] })).verdict).toBe('pass');
  expect((await check(taken, queue, { initial: ['b', 'a'] })).verdict).toBe('violation');
});

test.for([
  [casRegister, [done(0, 'txn', [['append', 'x', 1]])], /Elle/],
  [multiRegister, [done(0, 'txn', [['append', 'x', 1]])], /Elle/],
  [
    multiRegister,
    [
      done(0, 'txn', [
        ['r', 1, null],
        ['append', 1, 2],
      ]),
      done(0, 'txn', [['r', 1, 2]]),
    ],
    /not "append".*Elle/,
  ],
  [
    multiRegister,
    [done(0, 'txn', [...Array(9).fill(['w', 1, 2]), ['delete', 1], ...Array(9).fill(['w', 1, 2])])],
    /not "delete"/,
  ],
  [casRegister, [done(0, 'cas', ['x', 1, 2])], /\[key \[old new\]\]/],
  [casRegister, [done(0, 'write', 'id', { output: 7 }), done(1, 'read', 7)], /by the returns'/],
  [kv, [done(0, 'put', 'id', { output: 'v' }), done(1, 'get', 'v')], /by the returns'/],
  [queue, [done(0, 'enqueue', 'id', { output: 7 }), answers(1, 'dequeue', 7)], /by the returns'/],
  [queue, [enqueued(null)], /stands for empty/],
  [queue, [together(answers(1, 'drain', [1, 2]), done(0, 'enqueue', 1))], /overlaps the call on line 2/],
  [set, [done(0, 'contains', 1)], /true or false/],
  [counter, [done(0, 'add', 'one')], /must be an integer/],
  [fencedMutex, [done(0, 'acquire', null)], /--model mutex/],
  [fencedMutex, [done(0, 'acquire', 1)], /only repeats its call's value/],
])('a history that the model cannot take is refused with its line (%#)', async ([judge, operations, message]) => {
  await expect(judged(judge, ...operations)).rejects.toMatchObject({
    line: 1,
    message: expect.stringMatching(message),
  });
});

test('a write that answers something else does not excuse a stale read', async () => {
  const writes = [1, 2].map((value) => done(0, 'write', value, { output: 'OK' }));
  expect((await judged(casRegister, ...writes, done(1, 'read', 1))).verdict).toBe('violation');
});

test('a mutex that sees tokens points to the model that checks them', async () => {
  const refused = answers(1, 'acquire', false);
  expect((await judged(mutex, answers(0, 'acquire', { token: 3 }), refused)).remarks).toEqual([
    expect.stringMatching(/fenced-mutex/),
  ]);
  expect((await judged(mutex, answers(0, 'acquire', true), refused)).remarks).toBeUndefined();
});

test('a violation that Knossos would pass says so, and no other does', async () => {
  const nilRead = [done(0, 'write', 1), done(1, 'read', null)];
  expect(await judged(casRegister, ...nilRead)).toMatchObject({
    verdict: 'violation',
    remarks: [expect.stringMatching(/Knossos/)],
  });
  expect((await judged(casRegister, ...nilRead, done(1, 'read', 5))).remarks).toBeUndefined();
});

test('where "must come before" runs in a circle, the shortest one is told edge by edge', async () => {
  const txn = (process, ...parts) => done(process, 'txn', parts);
  const { violations } = await judged(
    multiRegister,
    together(
      txn(0, ['w', 'x', 1]),
      txn(1, ['w', 'y', 1]),
      txn(2, ['r', 'x', 1], ['r', 'y', null]),
      txn(3, ['r', 'x', null], ['r', 'y', 1]),
      txn(4, ['w', 'z', 1]),
    ),
  );
  const [{ anomaly, cycle, operations, explanation }] = violations;
  expect([anomaly, operations]).toEqual(['no-order', [0, 1, 2, 3]]);
  expect(Object.fromEntries(cycle.map(({ from, to }) => [from, to]))).toEqual({ 0: 2, 2: 1, 1: 3, 3: 0 });
  expect(explanation).toMatch(/\(4\) the transaction by process \d must come before/);
});

describe("a user's model", () => {
  test('is told what the operation should have answered, and where both values came from', async () => {
    const [{ explanation, operations }] = (
      await judged(linearizable(queueModel), enqueued(1, 2, 3, 4, 5, 6), answers(1, 'dequeue', 2))
    ).violations;
    expect(explanation).toMatch(/the dequeue would have answered 1\./);
    expect(operations).toEqual(expect.arrayContaining([0, 2, 12]));
  });

  test('has a short history told in full, and is told how much of a long one is left out', async () => {
    const violationOf = async (...values) =>
      (await judged(linearizable(queueModel), enqueued(...values), answers(1, 'dequeue', 1), answers(1, 'dequeue', 2)))
        .violations[0];
    expect((await violationOf(1, 1, 2)).operations).toEqual([0, 2, 4, 6, 8]);
    expect((await violationOf(...Array(20).fill(1), 2)).explanation).toMatch(/leaves out 19 other operations/);
  });

  test('cannot pass if it answers null in the place of illegal, and can if it only throws at odd answers', async () => {
    const listed = (refusal) =>
      linearizable({
        initial: [],
        step: (items, { f, input, output }) =>
          f === 'add' ? [...items, input] : items.join() === (output as number[]).join() ? items : refusal,
      });
    expect(await judged(listed(null), done(0, 'add', 1), done(0, 'add', 2), done(1, 'read', [1]))).toMatchObject({
      verdict: 'inconclusive',
      remarks: [expect.stringContaining('must return `illegal`')],
    });
    expect((await judged(listed(illegal), done(1, 'read', []))).verdict).toBe('pass');
  });

  test('may depend on the order of a Set', async () => {
    const oldest = linearizable({
      initial: new Set(),
      step: (items, { f, input, output }) =>
        f === 'add' ? new Set([...items, input]) : output === [...items][0] ? items : illegal,
    });
    for (const first of [1, 2]) {
      const { verdict } = await judged(oldest, together(done(0, 'add', 1), done(1, 'add', 2)), done(0, 'read', first));
      expect(verdict).toBe('pass');
    }
  });
});
