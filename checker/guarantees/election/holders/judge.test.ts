import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { election } from '../judge.ts';
import { drawElection } from '../terms/drawing.ts';
import { bounds, endsAt, fault, script, term, waits } from '../testing/script.ts';
import { bruteForce } from './testing/brute-force.ts';
import { historyOfHolders, randomHolders } from './testing/random-holders.ts';
import { failsToReenter, inMode, reenters, resigns } from './testing/script.ts';

const judged = (...parts) => election.judge(script(...parts), {});
const kinds = (...parts) => [...new Set(judged(...parts).violations.map((one) => `${one.guarantee}/${one.anomaly}`))];
const statuses = (...parts) =>
  Object.fromEntries(judged(...parts).guarantees.map(({ name, status }) => [name, status]));

const holds = (client, from, to, more = {}) => term(client, from, { yes: [from + 1, to - 1], resign: to, ...more });
const reads = (...args) => inMode('read', holds(...args));
const writes = (...args) => inMode('write', holds(...args));

describe('a semaphore', () => {
  const two = bounds({ recoveryMs: 2000, permits: 2 });

  test('has holder-limit and shares in the place of one-leader, and tests them only when it is full', () => {
    const full = statuses(two, holds('c0', 100, 2000), holds('c1', 200, 2100), holds('c2', 2010, 2200, { asked: 300 }));
    expect(full).toMatchObject({ 'holder-limit': 'held', shares: 'held', 'rising-tokens': 'untested' });
    expect(full).not.toHaveProperty('one-leader');
    const half = statuses(two, holds('c0', 100, 2000), holds('c2', 2010, 2200, { asked: 300 }));
    expect(half).toMatchObject({ 'holder-limit': 'inconclusive', shares: 'untested' });
  });

  test('names all the holders when there is one too many, and draws them with the limit', () => {
    const parts = [two, holds('c0', 100, 2000), holds('c1', 200, 2100), holds('c2', 500, 901)];
    expect(judged(...parts).violations).toMatchObject([
      { anomaly: 'too-many-holders', headline: '3 clients held "k" for 400 ms, with 2 permits', time: 500e6 },
    ]);
    const overlaps = [{ holders: ['c0', 'c1', 'c2'], anomaly: 'too-many-holders' }];
    expect(drawElection(script(...parts))).toMatchObject({ permits: 2, keys: [{ overlaps }] });
  });

  test('blames a loss on the holder that was frozen, and not on the one that stays', () => {
    const others = [two, holds('c0', 100, 9000), holds('c2', 1500, 9100), fault('client-pause', 'c1', 300, 1800)];
    expect(statuses(...others, term('c1', 200, { yes: [201], no: 1801 }))).toMatchObject({ 'loss-noticed': 'held' });
    const { violations } = judged(...others, holds('c1', 200, 9200));
    expect(violations.find(({ guarantee }) => guarantee === 'loss-noticed').headline).toMatch(/^c1 still claimed/);
  });

  test('breaks shares if a permit is lost while another is held', () => {
    const leaked = (won) => kinds(two, holds('c0', 100, 9000), holds('c1', won, won + 100, { asked: 200 }));
    expect([leaked(3100), leaked(3300)]).toEqual([[], ['shares/kept-waiting']]);
  });
});

describe('a read-write lock', () => {
  test.each([
    [[], 'two readers', [reads('c0', 100, 900), reads('c1', 200, 800)]],
    [['holder-limit/writer-not-alone'], 'a writer beside a reader', [reads('c0', 100, 900), writes('c1', 200, 800)]],
    [['holder-limit/writer-not-alone'], 'two writers', [writes('c0', 100, 900), writes('c1', 200, 800)]],
    [
      ['shares/kept-waiting'],
      'a reader that waits for a reader',
      [reads('c0', 100, 5000), inMode('read', waits('c1', 200))],
    ],
    [
      [],
      'a reader behind a waiting writer',
      [reads('c0', 100, 5000), inMode('write', waits('c2', 150)), inMode('read', waits('c1', 200))],
    ],
    [[], 'readers with one token', [reads('c0', 100, 900, { token: 1 }), reads('c1', 200, 800, { token: 1 })]],
  ])('shows %j with %s', (expected, _, parts) => expect(kinds(...parts)).toEqual(expected));

  test('a writer that downgrades lets readers in from then on, but no writer', () => {
    const downgrades = [writes('c0', 100, 900), reenters('c0', 200, 'read'), resigns('c0', 400, 'write')];
    expect(kinds(...downgrades, reads('c1', 450, 800))).toEqual([]);
    expect(kinds(...downgrades, reads('c1', 350, 800))).toEqual(['holder-limit/writer-not-alone']);
    const [{ headline, story }] = judged(...downgrades, writes('c1', 450, 801)).violations;
    expect(headline).toBe('a writer and a reader held "k" for 350 ms');
    expect(story.map(({ text }) => text)).toContain('resigned as a writer, and went on reading');
    expect(drawElection(script(...downgrades)).keys[0].terms).toMatchObject([
      { mode: 'write', wonAt: 100e6, endedAt: 400e6 },
      { mode: 'read', wonAt: 400e6, endedAt: 900e6 },
    ]);
  });

  test('need not offer a downgrade', () => {
    const { violations, remarks } = judged(writes('c0', 100, 900), failsToReenter('c0', 200, 210, { mode: 'read' }));
    expect([violations, remarks]).toEqual([[], [expect.stringContaining('No downgrade was tested')]]);
  });
});

describe('a re-entrant lock', () => {
  test('is held until the last resign', () => {
    const nested = [holds('c0', 100, 900), reenters('c0', 200), resigns('c0', 300)];
    expect(kinds(...nested, holds('c1', 910, 1000))).toEqual([]);
    expect(kinds(...nested, holds('c1', 310, 1000))).toEqual(['one-leader/two-leaders']);
  });

  test.each([
    [['recovers/blocked-reentry'], 'is refused', [failsToReenter('c0', 200, 210)]],
    [['recovers/blocked-reentry'], 'waits for a lease', [failsToReenter('c0', 200, 1310, { cancel: 1300 })]],
    [[], 'is soon cancelled', [failsToReenter('c0', 200, 310, { cancel: 300 })]],
    [[], 'fails under a fault', [failsToReenter('c0', 200, 210), fault('client-cut', 'c0', 150, 300)]],
  ])('shows %j if a re-entry %s', (expected, _, parts) => {
    expect(kinds(term('c0', 100, { yes: [101], resign: 1400 }), ...parts)).toEqual(expected);
  });
});

test.each([
  ['a mode is "read" or "write"', [inMode('shared', holds('c0', 100, 200))]],
  ['all of them need one', [reads('c0', 100, 200), holds('c1', 300, 400)]],
  ['can have no permits', [bounds({ permits: 2 }), reads('c0', 100, 200)]],
  ['no whole number', [bounds({ permits: 0 })]],
  ['does not hold that key', [holds('c0', 100, 200), reenters('c0', 300)]],
  ['a reader as a writer', [reads('c0', 100, 400), reenters('c0', 300, 'write')]],
])('a bad history is refused with "%s"', (message, parts) => expect(() => judged(...parts)).toThrow(message));

describe('the hint that a lock may be shared', () => {
  /** In each turn a rival asks just after the leader has won, and wins so many milliseconds after that leader. */
  const turns = (...delays) =>
    delays.flatMap((delay, at) => {
      const from = 100 + 5000 * at;
      return [holds('c0', from, from + 2000), holds('c1', from + delay, from + 2500, { asked: from + 10 })];
    });

  test.each([
    [true, 'rivals always win at once', turns(20, 20, 20)],
    [false, 'a rival wins a race now and then', turns(20, 2010, 2010, 20)],
    [false, 'rivals win once a lease has run out', turns(1010, 1010, 1010)],
    [false, 'a fault is in force', [...turns(20, 20, 20), fault('kill', 'n1', 0, 20_000), endsAt(20_000)]],
  ])('is %s if %s', (hinted, _, parts) => {
    expect(/permits=N.*modes=read-write.*reentrant=on/.test(judged(...parts).remarks.join())).toBe(hinted);
  });
});

test('it agrees with a brute-force judge on random histories', () => {
  const numRuns = Number(process.env.FENCEPOST_ELECTIONS ?? 300);
  const seen = {};
  const agrees = fc.property(randomHolders, (made) => {
    const { guarantees } = election.judge(historyOfHolders(made), {});
    const names = guarantees.filter(({ status }) => status === 'broken').map(({ name }) => name);
    const { broken, wasEverOverfull } = bruteForce(made);
    expect(names.filter((name) => name !== 'loss-noticed' && name !== 'keeps-lead')).toEqual(broken);
    expect(wasEverOverfull || !names.includes('loss-noticed')).toBe(true);
    for (const name of broken) seen[name] = (seen[name] ?? 0) + 1;
  });
  fc.assert(agrees, { seed: 1, numRuns, unbiased: true });
  expect(Object.keys(seen)).toHaveLength(6);
  for (const times of Object.values(seen)) {
    expect(times).toBeGreaterThan(numRuns / 100);
    expect(times).toBeLessThan(0.9 * numRuns);
  }
}, 0);
