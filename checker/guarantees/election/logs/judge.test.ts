import fc from 'fast-check';
import { expect, test } from 'vitest';
import { drawLog } from './drawing.ts';
import { judgeLeaderLog } from './judge.ts';
import { readLeaderLog } from './read.ts';

const origin = Date.parse('2026-03-01T10:00:00Z');
const judged = async (text, rules) => judgeLeaderLog(await readLeaderLog(Buffer.from(text)), { skewMs: 100, ...rules });
/** Each term is `[node, start, end]`, in milliseconds. */
const logOf = (terms) =>
  `node,start,end,key\n${terms.map(([node, start, end, key = 'k']) => [node, origin + start, origin + end || '', key].join()).join('\n')}`;
const eventsOf = (events) =>
  `time,node,event\n${events.map(([ms, ...rest]) => [origin + ms, ...rest].join()).join('\n')}`;
const statusOf = async (text, rules) => (await judged(text, rules)).result.guarantees[0].status;

// prettier-ignore
test.for([
  ['untested', 'one node alone', [['a', 0, 10], ['a', 20, 30]]],
  ['untested', 'a node for each key', [['a', 0, 1000, 'x'], ['b', 0, 1000, 'y']]],
  ['held', 'terms that touch', [['a', 0, 1000], ['b', 1000]]],
  ['held', 'a node that logs no end and leads again', [['a', 0], ['a', 500, 900], ['b', 1000]]],
  ['inconclusive', 'an overlap of just the skew', [['a', 0, 1100], ['b', 1000, 2000]]],
  ['broken', 'an overlap of more', [['a', 0, 1101], ['b', 1000, 2000]]],
  ['broken', 'a long term over short ones', [['a', 0, 9000], ['a', 10, 20], ['b', 1000, 2000]]],
  ['inconclusive', 'two terms with no end', [['a', 0], ['b', 1000]]],
  ['held', 'a term with no end, after a crash', [['a', 0], ['b', 1000, 2000]], 'crashed'],
  ['inconclusive', 'nothing but starts, which cannot overlap', [['a', 0], ['b', 1000]], 'crashed'],
  ['broken', 'two terms with no end, both leading', [['a', 0], ['b', 1000]], 'leading'],
  ['broken', 'a win inside another term, even if it then crashed', [['a', 0, 9000], ['b', 1000], ['c', 9500]], 'crashed'],
])('one-leader is %s with %s', async ([status, , terms, openTerms]) => {
  expect(await statusOf(logOf(terms), { openTerms })).toBe(status);
});

// prettier-ignore
test.for([
  ['held', 'a log that starts with the end of a term', [[0, 'a', 'lost'], [10, 'b', 'gained']]],
  ['inconclusive', 'an end without a start, after another has won', [[0, 'b', 'gained'], [5000, 'a', 'lost']]],
  ['inconclusive', 'an end after a loss and a win at one time', [[0, 'a', 'follower'], [0, 'a', 'leader'], [1000, 'b', 'leader'], [2000, 'b', 'follower'], [5000, 'a', 'follower']]],
  ['held', 'a renewal before another has won', [[0, 'a', 'gained'], [500, 'a', 'renewed'], [1000, 'b', 'won election']]],
  ['broken', 'a renewal after another has won', [[0, 'a', 'gained'], [1000, 'b', 'gained'], [5000, 'a', 'renewed']]],
])('one-leader is %s with %s', async ([status, , events]) => {
  expect(await statusOf(eventsOf(events), { openTerms: 'crashed' })).toBe(status);
});

test('agrees with a comparison of every pair of terms', async () => {
  const term = fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.nat(40), fc.integer({ min: 1, max: 8 }));
  const seen = new Set();
  for (const drawn of fc.sample(fc.array(term, { minLength: 1, maxLength: 5 }), { seed: 1, numRuns: 400 })) {
    const terms = drawn.map(([node, start, length]) => [node, 50 * start, 50 * (start + length)]);
    const pairs = terms.flatMap((a) =>
      terms.filter((b) => a[0] !== b[0]).map((b) => Math.min(a[2], b[2]) - Math.max(a[1], b[1])),
    );
    const worst = Math.max(...pairs);
    const expected = pairs.length === 0 ? 'untested' : worst > 100 ? 'broken' : worst > 0 ? 'inconclusive' : 'held';
    expect(await statusOf(logOf(terms)), JSON.stringify(terms)).toBe(expected);
    seen.add(expected);
  }
  expect(seen.size).toBe(4);
});

test('measures and draws the gaps and the overlaps', async () => {
  const { result, keys } = await judged(
    logOf([
      ['a', 0, 5000],
      ['b', 4000, 6000],
      ['c', 15_000, 16_000],
      ['a', 17_000],
    ]),
  );
  expect(result.timings).toMatchObject({ gap: { worstMs: 9000, samples: 2 }, overlap: { worstMs: 1000 } });
  expect(result.findings[0].explanation).toMatch(/for 9 s from 2026-03-01 10:00:06 UTC, between b and c/);
  expect(drawLog(keys)).toMatchObject([
    { terms: { length: 4 }, overlaps: [{ clients: ['a', 'b'] }], gaps: { length: 2 } },
  ]);
});

test('points to a column that may be the key, and to a token that falls', async () => {
  const { result } = await judged(
    `node,start,end,job,token\na,${origin},${origin + 900},x,7\nb,${origin + 1},${origin + 900},y,6`,
  );
  expect(result.remarks).toEqual([expect.stringMatching(/"job".*--columns key=NAME/)]);
  expect(result.findings).toMatchObject([{ kind: 'falling-token' }]);
});

test('while a node that logged no end may have led on, there is no gap, and it is not drawn as crashed', async () => {
  const log = logOf([
    ['a', 0, 5050],
    ['b', 5000],
    ['c', 10_000, 11_000],
  ]);
  const drawn = async (openTerms) => drawLog((await judged(log, { openTerms })).keys)[0];
  expect(await drawn()).toMatchObject({ gaps: [], terms: [{ ending: 'stopped' }, { ending: 'unlogged' }, {}] });
  expect(await drawn('crashed')).toMatchObject({ gaps: [{}], terms: [{}, { ending: 'crashed' }, {}] });
});

test("terms of one node that overlap get a remark, unless one is the other's copy", async () => {
  const remarksOf = async (start, end) =>
    (
      await judged(
        logOf([
          ['a', 0, 5000],
          ['a', start, end],
          ['b', 9000, 9500],
        ]),
      )
    ).result.remarks;
  expect(await remarksOf(1000, 6000)).toEqual([expect.stringContaining('Two terms of a overlap (lines 2 and 3)')]);
  expect([await remarksOf(0, 5000), await remarksOf(5000, 6000)]).toEqual([undefined, undefined]);
});
