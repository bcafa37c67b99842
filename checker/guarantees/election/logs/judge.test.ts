import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseColumnNames } from './columns.ts';
import { drawLog } from './drawing.ts';
import { logOfFiles } from './testing/logs.ts';
import { judgeLeaderLog } from './unused-columns.ts';

const origin = Date.parse('2026-03-01T10:00:00Z');
const judged = async (text, { columns, ...rules } = {}) =>
  judgeLeaderLog(await logOfFiles([text], { columns: columns && parseColumnNames(columns) }), {
    skewMs: 100,
    ...rules,
  });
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
    const twoAtOnce = terms.some((a) => terms.some((b) => a[0] === b[0] && a[1] < b[1] && a[2] - b[1] > 100));
    const clean = pairs.length === 0 ? 'untested' : 'held';
    const expected = worst > 100 ? 'broken' : worst > 0 || twoAtOnce ? 'inconclusive' : clean;
    expect(await statusOf(logOf(terms)), JSON.stringify(terms)).toBe(expected);
    seen.add(expected);
  }
  expect(seen.size).toBe(4);
});

test('measures and draws the gaps and the overlaps', async () => {
  const log = await judged(
    logOf([
      ['a', 0, 5000],
      ['b', 4000, 6000],
      ['c', 15_000, 16_000],
      ['a', 17_000],
    ]),
  );
  const { result } = log;
  expect(result.timings).toMatchObject({ gap: { worstMs: 9000, samples: 2 }, overlap: { worstMs: 1000 } });
  expect(result.findings[0].explanation).toMatch(/for 9 s from 2026-03-01 10:00:06 UTC, between b and c/);
  expect(drawLog(log).keys).toMatchObject([
    { terms: { length: 4 }, overlaps: [{ holders: ['a', 'b'] }], gaps: { length: 2 } },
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
  const drawn = async (openTerms) => drawLog(await judged(log, { openTerms })).keys[0];
  expect(await drawn()).toMatchObject({
    gaps: [],
    terms: [{ ending: 'stopped leading' }, { ending: expect.stringContaining('logged no end') }, {}],
  });
  expect(await drawn('crashed')).toMatchObject({ gaps: [{}], terms: [{}, { ending: 'crashed' }, {}] });
});

/** A log from its header and rows, in which a number after `@` is that many seconds from the origin. */
const csv = (text) => `${text.replaceAll(' ', '\n').replace(/@([\d.]+)/g, (_, seconds) => origin + 1000 * seconds)}\n`;

// prettier-ignore
test.for([
  ['inconclusive', 'terms of one name that overlap', 'node,start,end a,@0,@5 a,@1,@6 b,@9,@10'],
  ['held', 'rows that extend one term', 'node,start,end a,@0,@5 a,@0,@6 b,@9,@10'],
  ['held', 'rows with one token', 'node,start,end,token a,@0,@5,1 a,@1,@6,1 b,@9,@10,2'],
  ['held', 'a row for each renewal', 'node,renewed_at,expired a,@0,@5 a,@1,@6 b,@9,@10'],
  ['held', 'a column that is said to be of renewals', 'node,t,end a,@0,@5 a,@1,@6 b,@9,@10', 'renew=t'],
  ['broken', 'a process id', 'node,PID,start,end a,1,@0,@5 a,2,@1,@6'],
  ['broken', 'two columns that name a process', 'node,slot,start,end a,1,@0,@5 a,2,@1,@6', 'who=node,who=slot'],
  ['inconclusive', 'two wins and then two losses', 'time,node,event @0,a,gained @1,a,gained @2,a,lost @3,b,gained @4,a,lost @5,b,lost'],
  ['inconclusive', 'a loss that belongs to the first of two wins', 'time,node,event,slot @0,a,gained,x @1,a,gained,y @2,a,lost,x @3,b,gained,z'],
  ['held', 'a restart', 'time,node,event @0,a,gained @1,a,gained @2,a,lost @3,b,gained'],
  ['held', 'states that repeat', 'time,node,state @0,a,leader @1,a,leader @2,a,follower @3,a,follower @3,b,leader'],

  ['inconclusive', 'a refusal', 'time,node,event,wynik @0,a,acquire,ok @1,b,acquire,DENIED @2,c,acquire,timeout @5,a,release,ok'],
  ['inconclusive', 'an outcome that is no success', 'time,node,event,success @0,a,acquire,1 @1,b,acquire,0 @5,a,release,1'],
  ['inconclusive', 'an error', 'time,node,event,err @0,a,acquire, @1,b,acquire,held @5,a,release,'],
  ['inconclusive', 'a release that failed', 'time,node,event,result @0,a,acquire,ok @1,a,release,failed @2,b,acquire,ok @3,b,release,ok @5,a,release,ok'],
  ['held', 'a loss through an error', 'time,node,event,error @0,a,gained, @1,a,lost,timeout @2,b,gained,'],
  ['broken', 'an overlap beside a refusal', 'node,start,end,result a,@0,@5,ok c,@1,@1,failed b,@2,@6,released'],

  ['inconclusive', 'an overlap across environments', 'node,env,start,end a,prod,@0,@5 b,test,@1,@6'],
  ['inconclusive', 'an overlap across groups of any name', 'node,job,start,end a,x,@0,@5 b,x,@6,@9 c,y,@1,@4'],
  ['broken', 'an overlap across zones', 'node,zone,start,end a,x,@0,@5 b,x,@6,@9 c,y,@1,@4'],
  ['broken', 'an overlap within a namespace', 'node,namespace,start,end a,x,@0,@5 b,x,@4,@9 c,y,@1,@8'],
  ['inconclusive', 'a loss in another namespace', 'time,node,event,ns @0,a,gained,x @1,a,lost,y @2,b,gained,x @3,b,lost,x @4,a,lost,x'],

  ['broken', 'steady heartbeats of two nodes', 'time,node,event @0,a,heartbeat @10,a,heartbeat @15,b,heartbeat @20,a,heartbeat @25,b,heartbeat'],
  ['inconclusive', 'too few heartbeats to know their pace', 'time,node,event @0,a,heartbeat @30,b,heartbeat @60,a,heartbeat'],
])('one-leader is %s with %s', async ([status, , text, columns]) => {
  expect(await statusOf(csv(text), { columns })).toBe(status);
});

test.for([
  ['inconclusive', '10:05', '10:05'],
  ['held', '10:05', '10:06'],
  ['broken', '10:06', '10:05'],
  ['inconclusive', '10:05:00', '10:05:00'],
  ['held', '10:05:00', '10:05:00', 1000],
  ['held', '10:05:00', '10:05:01'],
  ['held', '10:05:00.000', '10:05:00.000', 0],
])('one-leader is %s if a term ends at %s and the next starts at %s', async ([status, end, start, skewMs = 100]) => {
  const text = `node,start,end\na,2026-03-01 10:00,2026-03-01 ${end}\nb,2026-03-01 ${start},\n`;
  expect(await statusOf(text, { skewMs })).toBe(status);
});

// prettier-ignore
test.for([
  ['held', 'readers together, and then a writer', 'node,mode,start,end a,read,@0,@5 b,Shared,@1,@4 c,X,@6,@7'],
  ['untested', 'readers alone', 'node,mode,start,end a,read,@0,@5 b,read,@1,@4'],
  ['broken', 'a writer inside a read', 'node,mode,start,end a,read,@0,@5 b,write,@1,@2'],
  ['broken', 'a reader inside a write, beside its own longer read', 'node,mode,start,end a,write,@0,@5 a,read,@1,@9 b,read,@2,@3'],
  ['held', 'a downgrade', 'time,node,event,mode @0,a,lock,write @1,a,lock,read @2,a,unlock,write @3,b,lock,read @4,a,unlock,read'],
  ['held', 'ends that name no mode', 'time,node,event,mode @0,a,lock,write @1,a,unlock, @3,b,lock,read'],
  ['held', 'readers that have not ended', 'node,mode,start,end a,write,@0,@1 b,read,@2, c,read,@3,'],
  ['inconclusive', 'a writer after a reader that logged no end', 'node,mode,start,end b,read,@2, c,read,@3,@4 a,write,@5,@6'],
  ['held', 'two holders that have not ended', 'node,start,end a,@0,@1 b,@2, c,@3,', 2],
  ['inconclusive', 'a third beside one that logged no end', 'node,start,end a,@0, b,@2,@9 c,@3,@4', 2],
  ['untested', 'as many nodes as permits', 'node,start,end a,@0,@5 b,@2,@9', 2],
])('holder-limit is %s with %s', async ([status, , text, permits]) => {
  expect((await judged(csv(text), { permits })).result.guarantees).toMatchObject([{ name: 'holder-limit', status }]);
});

test('a column "mode" is of readers and writers only if it names one', async () => {
  const log = (mode) => csv(`node,mode,start,end a,${mode},@0,@5 b,manual,@1,@4`);
  expect((await judged(log('auto'))).result).toMatchObject({
    violations: [{ anomaly: 'two-leaders' }],
    remarks: { 1: expect.stringMatching(/No "mode"/) },
  });
  await expect(judged(log('read'))).rejects.toThrow(/the mode "manual" is not known/);
  await expect(judged(csv('node,mode,start,end a,read,@0,@5'), { permits: 2 })).rejects.toThrow(/has modes/);
});

test('shared locks agree with a count of the holders at every moment', async () => {
  const term = fc.tuple(fc.nat(12), fc.integer({ min: 1, max: 6 }), fc.constantFrom('read', 'read', 'write'));
  const seen = new Set();
  for (const [terms, permits] of fc.sample(
    fc.tuple(fc.array(term, { minLength: 1, maxLength: 6 }), fc.integer({ min: 1, max: 3 })),
    { seed: 1, numRuns: 150 },
  )) {
    const isCrowded = ([moment]) => {
      const holders = terms.filter(([start, length]) => start <= moment && moment < start + length);
      return holders.length > permits && (permits > 1 || holders.some(([, , mode]) => mode === 'write'));
    };
    const rows = terms.map(
      ([start, length, mode], node) => `n${node},@${start},@${start + length},${permits > 1 ? '' : mode}`,
    );
    const { violations } = (await judged(csv(`node,start,end,mode ${rows.join(' ')}`), { permits })).result;
    const expected = terms.some(isCrowded) ? (permits > 1 ? 'too-many-holders' : 'writer-not-alone') : undefined;
    expect(violations[0]?.anomaly, JSON.stringify([terms, permits])).toBe(expected);
    seen.add(expected);
  }
  expect(seen.size).toBe(3);
});

test('of many overlaps the worst comes first, with its own time, and each has its own nodes', async () => {
  const terms = Array.from({ length: 30 }, (_, nth) => [
    `pod-${nth}`,
    nth * 1e6,
    (nth + 1) * 1e6 + (nth === 7 ? 900_000 : 1000 + nth),
  ]);
  const log = await judged(logOf(terms));
  expect(log.result.violations[0]).toMatchObject({
    headline: 'two nodes led "k" for 15 min',
    time: (origin + 8e6) * 1e6,
    overlap: { ms: 900_000, bounded: true },
    story: [{ who: 'pod-7' }, { who: 'pod-8' }, { who: 'pod-7' }, { who: 'pod-8' }],
  });
  expect(log.result.violations[0].total).toBe(29);
  expect(log.result.remarks).toEqual([expect.stringContaining('has 29 overlaps')]);
  const [drawn] = drawLog(log).keys;
  expect(drawn.terms.map(({ holder }) => holder)).toEqual(terms.map(([pod]) => pod));
  expect(drawn.overlaps).toHaveLength(29);
});
