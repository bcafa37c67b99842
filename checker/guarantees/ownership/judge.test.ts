import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeEach, describe, expect, test } from 'vitest';
import { needsShared, shared } from '../../../testing/needs.ts';
import { check } from '../../check.ts';
import { BadHistory } from '../../history/history.ts';
import { historyOf } from '../../history/pairing.ts';
import { readHistory } from '../../history/read.ts';
import { ownership } from './judge.ts';
import { naivelyBroken } from './testing/naive-judge.ts';
import { mark, script, step } from './testing/script.ts';

const judge = (...parts) => ownership.judge(script(...parts), {});
const anomalies = (...parts) => judge(...parts).violations.map(({ anomaly }) => anomaly);
const status = (name, ...parts) => judge(...parts).guarantees.find((guarantee) => guarantee.name === name).status;
const acquire = (ms, owner, token) => step(ms, owner, 'acquire', 'ok', { token });
const act = (ms, owner, token, type = 'ok') => step(ms, owner, 'act', type, { token });

describe('histories with known verdicts', () => {
  beforeEach(needsShared);
  test('each gets its verdict and exactly its guarantee', async () => {
    const rows = readFileSync(`${shared}histories/verdicts.tsv`, 'utf8')
      .split('\n')
      .map((line) => line.split('\t'))
      .filter(([, model]) => model === 'ownership');
    expect(rows.length).toBeGreaterThan(10);
    for (const [file, , , verdict, guarantee] of rows) {
      const judgement = await check(await readHistory(`${shared}histories/${file}`), ownership);
      const broken = judgement.violations.map((violation) => violation.guarantee).join();
      expect([file, judgement.verdict, broken]).toEqual([file, verdict, guarantee]);
    }
  });
});

test('agrees with the definitions applied to every pair of operations', () => {
  const move = fc.record({
    process: fc.nat(2),
    // Many equal times, and many that fall exactly on the end of a lease.
    waitMs: fc.constantFrom(0, 0, 0, 33, 33, 99),
    f: fc.constantFrom('acquire', 'acquire', 'heartbeat', 'release', 'act'),
    type: fc.constantFrom('ok', 'ok', 'ok', 'fail', 'info'),
    key: fc.constantFrom('p0', 'p0', 'p0', 'p1'),
    owner: fc.constantFrom('a', 'b', 'c'),
    ttlMs: fc.constantFrom(100, 200),
    token: fc.option(fc.nat(11), { nil: undefined, freq: 2 }),
  });
  const seen = new Set();
  const agrees = (moves) => {
    const open = new Map();
    let time = 0;
    const history = historyOf(
      moves.map(({ process, waitMs, f, type, key, ...value }) => {
        time += waitMs * 1e6;
        const call = open.get(process);
        if (open.delete(process)) return { ...call, time, type };
        return open.set(process, { time, process, type: 'invoke', f, key, value }).get(process);
      }),
    );
    const broken = new Set(ownership.judge(history, {}).violations.map(({ guarantee }) => guarantee));
    expect(broken).toEqual(naivelyBroken(history));
    seen.add([...broken].join());
  };
  fc.assert(fc.property(fc.array(move, { maxLength: 50, size: 'max' }), agrees), { seed: 1, numRuns: 3000 });
  expect([...seen]).toEqual(expect.arrayContaining(['', 'exclusive-grants', 'rising-tokens', 'fenced-effects']));
}, 60_000);

describe('exclusive-grants', () => {
  test('tells the story of two owners', () => {
    const [violation] = judge(acquire(0, 'a'), acquire(400, 'b')).violations;
    expect(violation).toMatchObject({ headline: 'two owners held "p0" for 585 ms', operations: [0, 2] });
    expect(violation.story.map(({ time, who, text }) => `${time / 1e6} ${who} ${text}`)).toEqual([
      '5 a acquired it, for 1 s',
      '405 b acquired it, for 1 s',
      '990 a earliest moment at which its lease could end',
    ]);
  });

  test('tells a revived lease from a plain overlap', () => {
    expect(anomalies(acquire(0, 'a'), acquire(1200, 'b'), step(1500, 'a', 'heartbeat'))).toEqual(['revived-lease']);
    expect(anomalies(acquire(0, 'a'), step(700, 'a', 'heartbeat'), acquire(1200, 'b'))).toEqual(['two-owners']);
  });

  test('goes by the order of events where their times are equal', () => {
    const [release, take] = [step(105, 'a', 'release'), acquire(100, 'b')];
    expect(anomalies(acquire(0, 'a'), release, take)).toEqual([]);
    expect(anomalies(acquire(0, 'a'), take, release)).toEqual(['two-owners']);
  });

  test('is held only where a key was contended', () => {
    expect(status('exclusive-grants', acquire(0, 'a'), acquire(2000, 'b'))).toBe('untested');
    expect(status('exclusive-grants', acquire(0, 'a'), step(100, 'b', 'acquire', 'fail'))).toBe('held');
  });

  test('takes an acquire that answers false for a refusal', () => {
    const [call, end] = acquire(100, 'b');
    expect(status('exclusive-grants', acquire(0, 'a'), [call, { ...end, value: false }])).toBe('held');
  });

  test('lists the longest overlap first, whatever its time and key', () => {
    const pairs = Array.from({ length: 20 }, (_, n) => [
      step(n * 3000, 'a', 'acquire', 'ok', { key: `p${n % 2}` }),
      step(n * 3000 + (n === 17 ? 100 : 900), 'b', 'acquire', 'ok', { key: `p${n % 2}` }),
    ]);
    expect(judge(...pairs.flat()).violations[0]).toMatchObject({
      headline: 'two owners held "p1" for 885 ms',
      total: 20,
    });
  });

  test('reports the first few of many overlaps, and counts the rest', () => {
    const { violations } = judge(Array.from({ length: 20_000 }, (_, n) => acquire(n * 10, `o${n}`)).flat());
    expect(violations).toHaveLength(3);
    expect(violations[2].explanation).toContain('19996 more');
  }, 60_000);
});

describe('rising-tokens', () => {
  test.each([
    [2, 1, ['falling-token']],
    [7, '007', ['shared-token']],
    ['9007199254740993', 9007199254740992n, ['falling-token']],
    [9007199254740992n, '9007199254740993', []],
    ['2:9', '2:10', []],
    ['3:1', '2:10', ['falling-token']],
  ])('%s, then %s', (first, second, expected) => {
    expect(anomalies(acquire(0, 'a', first), acquire(2000, 'b', second))).toEqual(expected);
  });

  test('is untested without tokens', () => {
    expect(status('rising-tokens', acquire(0, 'a'), acquire(2000, 'b'))).toBe('untested');
    expect(status('rising-tokens', acquire(0, 'a', 1), acquire(2000, 'b', 2))).toBe('held');
  });
});

describe('fenced-effects', () => {
  const takeover = [acquire(0, 'a', 1), acquire(1200, 'b', 2), act(1300, 'b', 2)];

  test('is broken by a stale token, and by an act without one inside a hold', () => {
    expect(anomalies(...takeover, act(1400, 'a', 1))).toEqual(['stale-token']);
    expect(anomalies(acquire(0, 'a'), acquire(1200, 'b'), act(1400, 'a'))).toEqual(['unfenced-act']);
  });

  test('a fenced owner is a finding, with its length', () => {
    const { findings, violations } = judge(...takeover, act(1400, 'a', 1, 'fail'));
    expect(violations).toEqual([]);
    expect(findings).toMatchObject([{ kind: 'paused-owner-fenced', explanation: expect.stringContaining('415 ms') }]);
  });

  test('is held only where a stale act was refused', () => {
    expect(status('fenced-effects', ...takeover)).toBe('untested');
    expect(status('fenced-effects', ...takeover, act(1400, 'a', 1, 'fail'))).toBe('held');
  });

  test('is not held without tokens, or with tokens that do not rise', () => {
    expect(status('fenced-effects', acquire(0, 'a'), acquire(1200, 'b'), act(1400, 'a', undefined, 'fail'))).toBe(
      'untested',
    );
    const falling = [
      acquire(0, 'a', 2),
      act(100, 'a', 2),
      acquire(1200, 'b', 1),
      act(1300, 'b', 1, 'fail'),
      act(1400, 'a', 2),
    ];
    expect(status('fenced-effects', ...falling)).toBe('untested');
  });
});

describe('recovers', () => {
  const fault = (value) => [...mark(0, 'start'), ...mark(1000, 'stop', { recoveryMs: 2000, ...value })];
  const refusals = (...times) => times.flatMap((ms) => step(ms, `o${ms}`, 'acquire', 'fail'));
  const throughout = refusals(1100, 1600, 2100, 2600, 3100);

  test.each([
    ['broken', 'refusals for the whole bound', [fault(), throughout]],
    ['broken', 'a success long after the bound', [fault(), throughout, acquire(4000, 'a')]],
    ['broken', 'a call that hangs for the whole bound', [fault(), step(1100, 'a', 'acquire', 'info', { took: 3000 })]],
    ['held', 'a success within the bound', [fault(), throughout, acquire(2900, 'a')]],
    ['untested', 'no fault', [throughout]],
    ['untested', 'a fault that never landed', [fault({ landed: false }), throughout]],
    ['untested', 'no recorded bound', [fault({ recoveryMs: null }), throughout]],
    ['untested', 'an unhealed fault', [fault(), throughout, mark(4000, 'start')]],
    ['untested', 'a short tail', [fault(), refusals(1100, 1600, 2100, 2600)]],
    ['untested', 'idle clients', [fault(), refusals(1100, 3100)]],
    ['untested', 'a success that spans the heal', [fault(), throughout, acquire(998, 'a')]],
    ['untested', 'a success that spans the end of the bound', [fault(), throughout, acquire(2998, 'a')]],
    ['untested', 'a success at the first try after the bound', [fault(), throughout, acquire(3001, 'a')]],
  ])('is %s with %s', (expected, _, parts) => {
    expect(status('recovers', ...parts)).toBe(expected);
  });

  describe('while another key works', () => {
    const working = [fault(), step(1200, 'b', 'acquire', 'ok', { key: 'p1' })];
    const timeouts = [1100, 1600, 2100, 2600, 3100].flatMap((ms) => step(ms, `o${ms}`, 'acquire', 'info'));
    const longLease = step(500, 'a', 'acquire', 'ok', { ttlMs: 60_000 });

    test.each([
      ['refused throughout', [throughout]],
      ['never answered', [timeouts]],
      ['refused although its long lease was released', [longLease, step(600, 'a', 'release'), throughout]],
    ])('is broken for a key that is %s', (_, parts) => {
      expect(judge(...working, ...parts).violations).toMatchObject([{ anomaly: 'no-recovery', key: 'p0' }]);
    });

    test.each([
      ['was tried only briefly', [refusals(1100)]],
      ['has a lease that may still run', [longLease, throughout]],
      ['an unanswered acquire may have won', [throughout, step(2500, 'a', 'acquire', 'info')]],
    ])('holds, with a remark about a key that %s', (_, parts) => {
      expect(status('recovers', ...working, ...parts)).toBe('held');
      expect(judge(...working, ...parts).remarks).toEqual([expect.stringMatching(/1 of 2 keys.*"p0"/)]);
    });
  });
});

test.each([
  ['an unknown operation', step(10, 'b', 'steal'), /"steal"/],
  ['no owner', step(10, null, 'acquire'), /no owner/],
  ['no TTL', step(10, 'b', 'acquire', 'ok', { ttlMs: null }), /no "ttlMs"/],
  ['a TTL in words', step(10, 'b', 'acquire', 'ok', { ttlMs: '3s' }), /"3s"/],
  ['a bad token', acquire(10, 'b', 'abc'), /"abc"/],
  ['a rounded token', acquire(10, 'b', 2 ** 60), /exact integer/],
  ['tokens of two forms', acquire(10, 'b', '1:2'), /no order/],
  ['no time', acquire(10, 'b').map((event) => ({ ...event, time: undefined })), /lacks a "time"/],
  ['time that goes back', acquire(1, 'b'), /goes back/],
])('refuses %s, naming the line', (_, events, message) => {
  const judging = () => ownership.judge(historyOf([...acquire(0, 'a', 1), ...events]), {});
  expect(judging).toThrow(BadHistory);
  expect(judging).toThrow(expect.objectContaining({ line: 3, message: expect.stringMatching(message) }));
});
