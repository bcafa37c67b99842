import { expect, test } from 'vitest';
import { NotApplied } from '../../adapters/contract.ts';
import { contract } from './workload.ts';
import { runOnMap } from '../testing/map-store.ts';

const same = (text) => text;

/** A store that changes keys or values on their way in. */
const recoding =
  ({ key: k = same, value: v = same }) =>
  (store) => ({
    get: async (key) => store.get(k(key)),
    put: async (key, value) => store.put(k(key), v(value)),
    putIfAbsent: async (key, value) => store.putIfAbsent(k(key), v(value)),
    tryAcquire: async (key, expected, next) =>
      store.tryAcquire(k(key), expected === null ? null : v(expected), v(next)),
    delete: async (key) => store.delete(k(key)),
    ...(k !== same && { getWithPrefix: undefined }),
  });

const cachedFor = (ms) => (store, clock) => {
  const cache = new Map();
  return {
    async get(key) {
      if (!(cache.get(key)?.until > clock.now()))
        cache.set(key, { value: await store.get(key), until: clock.now() + ms });
      return cache.get(key).value;
    },
  };
};

/** Reads and scans find nothing for the first `ms` in which a client asks for them. */
const lagging = (ms) => (store, clock) => {
  const since = new Map();
  const young = (key) => clock.now() - (since.get(key) ?? since.set(key, clock.now()).get(key)) < ms;
  return {
    get: async (key) => (young(key) ? null : store.get(key)),
    getWithPrefix: async (prefix) => (young(prefix) ? new Map() : store.getWithPrefix(prefix)),
  };
};

const readThenWrite = (store) => async (key, expected, next) =>
  (await store.get(key)) === expected && store.put(key, next).then(() => true);

test('a lagging replica still gets a verdict on every other rule', async () => {
  expect((await runOnMap(contract, lagging(200))).having('held')).toEqual(contract.judge.guarantees.slice(1));
});

test('a sound store holds every rule, in seconds, and no large value reaches the history', async () => {
  const { having, elapsedMs, lines } = await runOnMap(contract);
  expect(having('held')).toEqual(contract.judge.guarantees);
  expect(elapsedMs).toBeLessThan(3000);
  expect(Math.max(...lines.map((line) => line.length))).toBeLessThan(2000);
});

test('one client tries everything but the races', async () => {
  const { verdict, having } = await runOnMap(contract, undefined, { clients: 1 });
  expect([verdict, having('untested')]).toEqual(['pass', ['one-creator', 'one-cas-winner']]);
});

test.each([
  ['briefly cached reads', cachedFor(300), ['fresh-reads: stale-read']],
  ['reads cached for ever', cachedFor(Infinity), ['fresh-reads: stale-read']],
  ['a lagging replica', lagging(200), ['fresh-reads: stale-read', 'fresh-reads: stale-scan']],
  ['a replica that lags for ever', lagging(Infinity), ['fresh-reads: stale-read', 'fresh-reads: stale-scan']],
  ['every value quoted', recoding({ value: JSON.stringify }), ['fresh-reads: mangled-value']],
  [
    'a CAS that does not compare',
    (store) => ({ tryAcquire: (key, _, next) => store.put(key, next).then(() => true) }),
    ['conditional-writes: false-success', 'cas-after-delete: cas-on-absent-key'],
  ],
  [
    'a putIfAbsent that always refuses',
    () => ({ putIfAbsent: async () => false }),
    ['conditional-writes: false-refusal'],
  ],
  [
    'a delete that always answers true',
    (store) => ({ delete: (key) => store.delete(key).then(() => true) }),
    ['delete-result: wrong-delete-result'],
  ],
  [
    'a CAS that inserts an absent key',
    (store) => ({
      tryAcquire: async (key, from, to) => (await store.putIfAbsent(key, to)) || store.tryAcquire(key, from, to),
    }),
    ['cas-after-delete: cas-on-absent-key'],
  ],
  [
    'a putIfAbsent that reads, then writes',
    (store) => ({ putIfAbsent: (key, value) => readThenWrite(store)(key, null, value) }),
    ['one-creator: two-winners'],
  ],
  ['a CAS that reads, then writes', (store) => ({ tryAcquire: readThenWrite(store) }), ['one-cas-winner: two-winners']],
  [
    'empty read as absent',
    (store) => ({ get: async (key) => (await store.get(key)) || null }),
    ['empty-values: empty-as-absent'],
  ],
  [
    'absent read as empty',
    (store) => ({ get: async (key) => (await store.get(key)) ?? '' }),
    ['empty-values: absent-as-empty'],
  ],
  [
    'scans of only the keys that the client has used',
    (store) => {
      const used = new Set();
      return {
        get: (key) => used.add(key) && store.get(key),
        put: (key, value) => used.add(key) && store.put(key, value),
        getWithPrefix: async (prefix) =>
          new Map([...(await store.getWithPrefix(prefix))].filter(([key]) => used.has(key))),
      };
    },
    ['prefix-scans: missing-key'],
  ],
  [
    'a prefix taken for a pattern',
    (store) => ({
      getWithPrefix: async (prefix) =>
        new Map([...(await store.getWithPrefix(''))].filter(([key]) => key.match(`^${prefix}`))),
    }),
    ['prefix-scans: key-outside-prefix'],
  ],
  ['/ stored as .', recoding({ key: (key) => key.replaceAll('/', '.') }), ['distinct-keys: colliding-keys']],
  ['# stored as _', recoding({ key: (key) => key.replaceAll('#', '_') }), ['distinct-keys: colliding-keys']],
  ['/ escaped, but not %', recoding({ key: (key) => key.replaceAll('/', '%2F') }), ['distinct-keys: colliding-keys']],
  ['keys cut at #', recoding({ key: (key) => key.split('#')[0] }), ['distinct-keys: colliding-keys']],
  ['normalized keys', recoding({ key: (key) => key.normalize() }), ['unicode: colliding-keys']],
  [
    'values in Latin-1',
    recoding({ value: (value) => Buffer.from(value, 'latin1').toString('latin1') }),
    ['unicode: mangled-value'],
  ],
  [
    'values cut at 64 KiB',
    recoding({ value: (value) => value.slice(0, 65_535) }),
    ['large-values: mangled-value', 'large-values: false-success'],
  ],
])('%s: only the rule at fault is broken', async (_, flaw, expected) => {
  expect((await runOnMap(contract, flaw)).anomalies).toEqual(expected);
});

const refusingEmpty = (error) =>
  recoding({
    value(value) {
      if (value === '') throw error;
      return value;
    },
  });

test('an open refusal of empty values is not supported, and no violation', async () => {
  const { verdict, guarantees } = await runOnMap(contract, refusingEmpty(new NotApplied('content is blank')));
  expect(verdict).toBe('pass');
  expect(guarantees.filter(({ status }) => status !== 'held')).toEqual([
    { name: 'empty-values', status: 'unsupported', reason: expect.stringContaining('content is blank') },
  ]);
});

test('an error that keeps coming is inconclusive', async () => {
  const { verdict, having } = await runOnMap(contract, refusingEmpty(new Error('500')));
  expect([verdict, having('inconclusive')]).toEqual(['inconclusive', ['empty-values']]);
});

test('a passing error is tried again', async () => {
  let puts = 0;
  const { having } = await runOnMap(contract, (store) => ({
    put: (key, value) =>
      store.put(key, value).then(() => (++puts % 40 === 0 ? Promise.reject(new Error('lost')) : undefined)),
  }));
  expect(puts).toBeGreaterThan(40);
  expect(having('held')).toEqual(contract.judge.guarantees);
});

test('a store that hangs ends the run early, with no pass', async () => {
  const { verdict, elapsedMs } = await runOnMap(contract, () => ({ put: () => new Promise(() => {}) }));
  expect(verdict).toBe('inconclusive');
  expect(elapsedMs).toBeLessThan(30_000);
});

test('rules whose methods are missing are not supported', () => {
  expect(contract.unsupported({ get() {}, put() {}, tryAcquire() {}, delete() {} })).toEqual([
    'one-creator',
    'prefix-scans',
  ]);
  expect(contract.unsupported({ acquire() {} })).toEqual(contract.judge.guarantees);
});
