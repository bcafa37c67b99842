import { expect, test } from 'vitest';
import { Learned } from './places.ts';

/** Each request is its age in milliseconds and its shape. The lease is a second. */
function learned(phase, requests, heardFirst = false) {
  const sent = requests.map(([ageMs, shape, replyMs = 1], at) => ({
    phase,
    number: at + 1,
    time: ageMs,
    ageMs,
    connection: 1,
    shape,
    replyMs,
  }));
  const lock = new Learned();
  lock.add([{ phase, beganAt: 0, requests: sent, heardFirst }], [phase]);
  return Object.assign(lock, { phase });
}

const placesIn = (lock) => lock.places(1000).filter(({ phase }) => phase === lock.phase);
const numbersOf = (lock) => placesIn(lock).map(({ number }) => number);

test('repeats count as the first two of each shape and a late one', () => {
  const renewals = [300, 600, 900, 1200, 1500, 1800].flatMap((ms) => [
    [ms, 'GET'],
    [ms + 1, 'EVAL'],
  ]);
  expect(numbersOf(learned('leading', renewals))).toEqual([1, 2, 3, 4, 10]);
  expect(learned('leading', renewals).gapIn('leading', 1000)).toBe(0.3);
});

test('a long campaign keeps its first requests and its last, which wins', () => {
  expect(
    numbersOf(
      learned(
        'campaigning',
        Array.from({ length: 9 }, (_, at) => [at, 'GET']),
      ),
    ),
  ).toEqual([1, 2, 3, 4, 5, 9]);
});

test('a silent phase, and a turn that the server announces, are struck at their start', () => {
  expect(numbersOf(learned('leading', []))).toEqual([0]);
  expect(numbersOf(learned('taking-over', [[5, 'GET']], true))).toEqual([0, 1]);
});

test('a long poll has no reply that could be lost', () => {
  expect(
    placesIn(
      learned('waiting', [
        [0, 'SET'],
        [1, 'BLPOP', 900],
      ]),
    ).map(({ replied }) => replied),
  ).toEqual([true, false]);
});

test('after a fault, the handshake and the retry are new, and the usual requests on an old connection are not', () => {
  const lock = learned('leading', [[300, 'EVAL']]);
  const sent = (...requests) => requests.map(([connection, shape], time) => ({ connection, shape, time }));
  expect(lock.newAmong(sent([1, 'EVAL'], [2, 'INFO'], [2, 'CLIENT'], [2, 'EVAL'], [2, 'EVAL']), 0)).toMatchObject([
    { shape: 'INFO', nth: 1 },
    { shape: 'EVAL', nth: 3 },
  ]);
  expect(lock.newAmong(sent([1, 'EVAL'], [1, 'EVAL']), 0)).toEqual([]);
});
