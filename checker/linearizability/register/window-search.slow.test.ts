import { afterEach, describe, expect, test, vi } from 'vitest';
import { familyNamed, makeHistory } from '../../../bench/make-history.mjs';
import { check } from '../../check.ts';
import { historyOf } from '../../history/pairing.ts';
import { OperationTable } from '../../history/table.ts';
import { done, inTurn } from '../../testing/script.ts';
import { casRegister } from '../linearizable.ts';
import { firstImpossible, hasOrder, steps } from '../testing/brute-force.ts';
import { randomHistory } from '../testing/random-history.ts';
import { GreedySearch } from './greedy-search.ts';
import { WindowSearch, windowSize } from './window-search.ts';

// HISTORIES=100000 runs the whole test, and FIRST_SEED=N HISTORIES=1 repeats one history.
const count = Number(process.env.HISTORIES ?? 1000);
const firstSeed = Number(process.env.FIRST_SEED ?? 1);
const step = steps['cas-register'];
const usualSize = windowSize.first;

afterEach(() => {
  windowSize.first = usualSize;
  vi.restoreAllMocks();
});

/** Every second history is judged from its objects, and not from its table. */
function judged(events, seed, size) {
  windowSize.first = size;
  return check(seed % 2 === 0 ? historyOf(events) : { ...historyOf(events) }, casRegister);
}

/** Counts how the searches in windows end. */
function endings() {
  const counts = { pass: 0, violation: 0, undecided: 0 };
  const run = Reflect.get(WindowSearch.prototype, 'run');
  const spy = vi.spyOn(WindowSearch.prototype, 'run').mockImplementation(function (...args) {
    spy.mockClear();
    const ending = run.apply(this, args);
    counts[ending === 'pass' ? 'pass' : ending ? 'violation' : 'undecided']++;
    return ending;
  });
  return counts;
}

describe('a search in windows', { timeout: 120_000 + 20 * count }, () => {
  test('agrees with brute force on the verdict, the first impossible operation and what a read could return', async () => {
    const counts = endings();
    for (let seed = firstSeed; seed < firstSeed + count; seed++) {
      const events = randomHistory('cas-register', seed, 22, seed % 23);
      const { verdict, violations, reasons } = await judged(events, seed, [1, 2, 3][seed % 3]);
      expect(verdict === 'violation', `seed ${seed}`).toBe(!hasOrder(events, step));
      if (verdict === 'inconclusive') expect(reasons[0], `seed ${seed}`).toMatch(/no operation/);
      if (verdict !== 'violation') continue;
      const [{ operations, story, explanation }] = violations;
      expect(operations, `seed ${seed}`).toContain(firstImpossible(events, step));

      const all = historyOf(events).operations;
      const without = (dropped) => (_, at) => !dropped.some((other) => other.call === at || other.return === at);
      const hidden = all.filter(
        ({ call, f, outcome }) => !operations.includes(call) && (f === 'read' || outcome === 'fail'),
      );
      if (!explanation.includes('only the last few are shown'))
        expect(hasOrder(events.filter(without(hidden)), step), `seed ${seed}`).toBe(false);

      const [, only, listed] = /The read could (only )?have returned (.*?)\.( |$)/.exec(explanation) ?? [];
      if (listed === undefined) continue;
      const read = all.find(({ call }) => call === story.find(({ impossible }) => impossible).operation);
      const failing = all.filter((other) => other.outcome === 'fail' && other.return > read.return);
      const fits = (value) =>
        hasOrder([...events.slice(0, read.return).filter(without(failing)), { ...events[read.return], value }], step);
      const claimed = listed.split(' or ').map((text) => (text === '(absent)' ? null : Number(text)));
      const possible = [...new Set([null, ...events.flatMap(({ value }) => value)])].filter(fits);
      expect(possible, `seed ${seed}`).toEqual(expect.arrayContaining(claimed));
      if (only) expect(possible, `seed ${seed}`).toHaveLength(claimed.length);
    }
    if (process.env.HISTORIES) console.log(counts);
    if (count >= 1000) expect(Math.min(counts.pass, counts.violation)).toBeGreaterThan(count / 20);
  });

  test('finds the same anomalies at the same operations as a search of the whole key, in each period', async () => {
    const counts = endings();
    const summary = ({ verdict, violations, findings, remarks }) => ({
      verdict,
      findings,
      remarks,
      violations: violations.map(({ anomaly, headline, time }) => ({ anomaly, headline, time })),
    });
    for (let seed = firstSeed; seed < firstSeed + count / 4; seed++) {
      const clients = randomHistory('cas-register', seed, 100, seed % 101);
      const kill = { process: 'nemesis', type: 'info', f: 'kill', value: null };
      const events = clients.toSpliced(seed % 7 === 0 ? Infinity : seed % 150, 0, kill);
      const timed = events.map((event, time) => ({ ...event, time }));
      const [whole, windows] = [await judged(timed, seed, usualSize), await judged(timed, seed, [2, 4, 8][seed % 3])];
      expect(summary(windows), `seed ${seed}`).toEqual(summary(whole));
    }
    if (process.env.HISTORIES) console.log(counts);
    if (count >= 1000) expect(Math.min(counts.pass, counts.violation)).toBeGreaterThan(count / 20);
  });
});

test.for(['table', 'objects'])('an order that windows find goes through the verifier, from the %s', async (source) => {
  windowSize.first = 2;
  vi.spyOn(GreedySearch.prototype, 'run').mockReturnValue(undefined);
  const verdict = async () => {
    const history = inTurn(...[1, 2, 3, 4].flatMap((value) => [done(0, 'write', value), done(1, 'read', value)]));
    return (await check(source === 'table' ? history : { ...history }, casRegister)).verdict;
  };
  expect(await verdict()).toBe('pass');
  vi.spyOn(WindowSearch.prototype, 'order', 'get').mockReturnValue(Int32Array.of(1, 0, 2, 3, 4, 5, 6, 7));
  expect(await verdict()).toBe('inconclusive');
});

test.for([
  ['early', 2000, 'stale-read', null],
  ['late, of a value from the start', 118_000, 'stale-read', 'first'],
  ['of a value that nobody wrote', 60_000, 'unwritten-value', -1],
])('a wrong read makes objects for few of the operations: %s', async ([, position, anomaly, value]) => {
  const events = [...makeHistory(familyNamed('long-unique', 0.6), 1)];
  const read = events.find(({ index, type, f }) => index >= position && type === 'ok' && f === 'read');
  read.value = value === 'first' ? events.find(({ f }) => f === 'write').value : value;
  const built = vi.spyOn(OperationTable.prototype, 'operationAt');
  const { violations } = await check(historyOf(events), casRegister);
  expect(violations).toMatchObject([{ anomaly, time: read.time }]);
  expect(built.mock.calls.length).toBeLessThan(10_000);
});
