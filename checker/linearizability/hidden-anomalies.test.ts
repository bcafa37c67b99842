import fc from 'fast-check';
import { expect, test } from 'vitest';
import { check } from '../check.ts';
import { done, inTurn } from '../testing/script.ts';
import { casRegister, fencedMutex, mutex, queue, reentrantMutex, set } from './linearizable.ts';

const mismatch = { type: 'fail', error: 'mismatch' };

/** Each plants one kind, with three values of its own. */
const plants = {
  'stale-read': (a, b) => [done(0, 'write', a), done(1, 'write', b), done(2, 'read', a)],
  'lost-write': (a, b, c) => [done(0, 'write', a), done(1, 'write', b), done(2, 'cas', [a, c])],
  'two-cas-winners': (a, b, c) => [done(0, 'write', a), done(1, 'cas', [a, b]), done(2, 'cas', [a, c])],
  'false-mismatch': (a, b) => [done(0, 'write', a), done(1, 'cas', [a, b], mismatch)],
  'failed-write-read': (a) => [done(0, 'write', a, { type: 'fail' }), done(1, 'read', a)],
  'future-read': (a) => [done(0, 'read', a), done(1, 'write', a)],
  'unwritten-value': (a) => [done(0, 'read', a)],
};

const healthy = (a, b, c) => [
  done(0, 'write', a),
  done(1, 'read', a),
  done(2, 'cas', [a, b]),
  done(1, 'cas', [a, c], mismatch),
  done(0, 'read', b),
];

const kindsIn = async (judge, ...operations) =>
  (await check(inTurn(...operations), judge)).violations.map(({ anomaly }) => anomaly).sort();

test('two kinds that are planted in one key are both found, however many of the first come before, and no third', () => {
  const kind = fc.constantFrom(...Object.keys(plants));
  const padding = fc.nat(3);
  return fc.assert(
    fc.asyncProperty(kind, kind, fc.integer({ min: 1, max: 30 }), padding, async (first, second, repeats, gap) => {
      const between = Array(gap).fill(healthy);
      const blocks = [...between, ...Array(repeats).fill(plants[first]), ...between, plants[second], ...between];
      const operations = blocks.flatMap((block, nth) => block(3 * nth, 3 * nth + 1, 3 * nth + 2));
      expect(await kindsIn(casRegister, ...operations)).toEqual([...new Set([first, second])].sort());
    }),
    { seed: 10, numRuns: 400 },
  );
});

test('an anomaly does not make the innocent operations after it look like another', async () => {
  const afterwards = [done(0, 'read', 2), done(0, 'cas', [1, 9], mismatch), done(0, 'cas', [2, 3])];
  expect(await kindsIn(casRegister, ...plants['stale-read'](1, 2), ...afterwards)).toEqual(['stale-read']);
  expect(await kindsIn(casRegister, done(0, 'write', 2), done(0, 'read', 7), ...afterwards)).toEqual([
    'unwritten-value',
  ]);
});

test('an anomaly without a name is found behind one with a name, and the other way round', async () => {
  const unnamed = [
    done(0, 'write', 'a'),
    done(5, 'write', 'a', { type: 'info' }),
    ...['b', 'c'].flatMap((value) => [done(0, 'write', value), done(0, 'cas', ['a', `${value}2`])]),
  ];
  const stale = plants['stale-read'](1, 2);
  expect(await kindsIn(casRegister, ...stale, ...unnamed)).toEqual(['no-order', 'stale-read']);
  expect(await kindsIn(casRegister, ...unnamed, ...stale)).toEqual(['no-order', 'stale-read']);
});

const [acquire, release] = [
  (process, output) => done(process, 'acquire', null, { output }),
  (process) => done(process, 'release'),
];
const inAndOut = (values, answers) => [
  ...values.map((value) => done(0, 'enqueue', value)),
  ...answers.map((output) => done(1, 'dequeue', null, { output })),
];

test.for([
  [mutex, [acquire(0), acquire(1), release(0), release(1)], ['two-holders']],
  [mutex, [acquire(0), acquire(1), release(0), release(1), release(1)], ['release-of-free-lock', 'two-holders']],
  [reentrantMutex, [release(2), acquire(0), acquire(1)], ['release-by-non-holder', 'two-holders']],
  [
    reentrantMutex,
    [acquire(0), acquire(1), release(0), release(1), release(2)],
    ['release-by-non-holder', 'two-holders'],
  ],
  [
    fencedMutex,
    [acquire(0, 5), acquire(1, 6), release(0), release(1), acquire(0, 4)],
    ['falling-token', 'two-holders'],
  ],
  [
    queue,
    [...inAndOut([1, 2], [2, 1]), ...inAndOut([3], [3, 3, 9])],
    ['duplicate-delivery', 'out-of-order', 'unwritten-value'],
  ],
  [queue, [...inAndOut([1, 2], [2, 1]), ...inAndOut([3, 4], [4])], ['lost-value', 'out-of-order']],
  [set, [done(0, 'add', 1), done(0, 'read', []), done(0, 'read', [1, 7])], ['lost-value', 'unwritten-value']],
])('the other models name each kind too (%#)', async ([judge, operations, kinds]) => {
  expect(await kindsIn(judge, ...operations)).toEqual(kinds);
});
