import { expect, test } from 'vitest';
import { causes } from '../advice.ts';
import { reenters, resigns } from '../holders/testing/script.ts';
import { election } from '../judge.ts';
import { episode, fault, message, script, term } from '../testing/script.ts';

const violationsOf = (...parts) => election.judge(script(...parts), {}).violations;

/** The n-th episode. Its victim is cut off at 1 s, loses the key at 2 s, and says no or resigns `lateMs` after that. */
function cutOff(nth, { cutMs = 4000, lateMs, ends = 'no', name = 'client-cut', ...plan }) {
  const [key, at] = [`e${nth}`, nth * 10_000];
  return [
    episode(key, at, at + 9000, { faults: [name], ...plan }),
    term('c0', at + 100, { key, yes: [at + 2000 + lateMs], [ends]: at + 2020 + lateMs }),
    term('c1', at + 2000, { key, asked: at + 200, yes: [at + 8000], resign: at + 8001 }),
    fault(name, name === 'partition' ? 'n1' : 'c0', at + 1000, at + 1000 + cutMs),
  ].flat();
}
const healed = { cutMs: 1300, lateMs: 350 };

test.each([
  ['steps down during the fault', [{ lateMs: 400 }], true, /stepped down by itself, 400 ms late/, causes.stepsDownLate],
  ['says no once the fault heals', [{ lateMs: 3100 }], false, /because we healed the fault/, causes.neverStepsDown],
  ['never says no', [{ lateMs: 2500, ends: 'resign' }], false, /because we ended the work/, causes.neverStepsDown],
  ['is healed early', [healed], false, /unbounded/, { cause: expect.stringContaining('had not stepped down by then') }],
  [
    'is healed early, and steps down in a longer fault',
    [healed, { lateMs: 300 }],
    true,
    /up to 350 ms/,
    causes.stepsDownLate,
  ],
  [
    'steps down once, and another time does not',
    [{ lateMs: 3100 }, { lateMs: 300 }],
    false,
    /unbounded/,
    causes.neverStepsDown,
  ],
])('a leader that %s', (_, episodes, bounded, told, advice) => {
  expect(violationsOf(...episodes.map((one, nth) => cutOff(nth, one)))).toMatchObject([
    { overlap: { ms: episodes[0].lateMs, bounded }, explanation: expect.stringMatching(told), advice },
  ]);
});

test('of many episodes, the worst is listed for each set of faults, and an unbounded one is the worst', () => {
  const names = Array.from({ length: 20 }, (_, nth) => (nth % 2 ? 'lost-reply' : 'latency'));
  const many = names.map((name, nth) => cutOff(nth, { name, lateMs: 100 + nth }));
  const violations = violationsOf(
    ...many,
    cutOff(20, { cutMs: 2000, lateMs: 1100 }),
    cutOff(21, { name: 'slow-reply', lateMs: 50 }),
  );
  expect(violations.map(({ faults, overlap, episodes }) => [...faults, overlap.ms, overlap.bounded, episodes])).toEqual(
    [
      ['client-cut', 1100, false, 22],
      ['lost-reply', 119, true, 22],
      ['latency', 118, true, 22],
      ['slow-reply', 50, true, 22],
    ],
  );
});

test('the shortest fault is the shortest that broke the lock in a bisection', () => {
  const shorten = (nth, cutMs, lateMs) => cutOff(nth, { purpose: 'shorten', of: 'e0', cutMs, lateMs });
  expect(violationsOf(cutOff(0, { lateMs: 3100 }))[0].shortestFaultMs).toBeUndefined();
  expect(violationsOf(cutOff(0, { lateMs: 3100 }), shorten(1, 1200, 300), shorten(2, 600, -100))).toMatchObject([
    {
      key: 'e0',
      episodes: 1,
      shortestFaultMs: 1200,
      explanation: expect.stringContaining('lasted about 1.2 s, and one of 600 ms did not'),
    },
  ]);
});

test.each([
  ['It recurred on fresh clients.', [{ lateMs: 300 }]],
  ['It did not recur on fresh clients', [{ lateMs: -100 }]],
  ['only after they had gone through the episode "e0" too', [{ lateMs: -100 }, { lateMs: 300, after: 'e0' }]],
])('after confirming, it says: %s', (told, tries) => {
  const confirming = tries.map((one, nth) => cutOff(2 + nth, { purpose: 'confirm', of: 'e1', ...one }));
  const [{ explanation }] = violationsOf(
    cutOff(0, { name: 'latency', lateMs: -100 }),
    cutOff(1, { lateMs: 400 }),
    ...confirming,
  );
  expect(explanation).toContain(told);
  expect(explanation).toContain('c0 met client-cut');
});

test('the store is blamed only if the key passed on too soon for a lease to have run out', () => {
  const adviceIf = (...parts) => violationsOf(...parts).find(({ anomaly }) => anomaly === 'after-failover').advice;
  const partition = cutOff(0, { name: 'partition', lateMs: 3100 });
  expect(adviceIf(partition, cutOff(1, { lateMs: 3100 }))).toEqual(causes.neverStepsDown);
  const both = [term('c0', 100, { yes: [2200] }), term('c1', 2000, { yes: [2200] })];
  expect(adviceIf(...both, fault('kill', 'n1', 1960, 1990))).toEqual(causes.storeLostLock);
  const silent = [episode('k', 20_000, 25_000), message('sent', 'c0', 20_050)];
  const faultless = [term('c0', 20_100, { yes: [22_000] }), term('c1', 21_200, { yes: [22_000] })];
  expect(adviceIf(partition, ...silent, ...faultless)).toEqual(causes.neverRenews);
});

test.each([
  [true, 900, [reenters('c0', 150), resigns('c0', 300)]],
  [false, 1200, [reenters('c0', 150), resigns('c0', 300)]],
  [false, 900, [reenters('c0', 150)]],
])('a release that counted twice is blamed (%s) for a takeover at %i ms', (isBlamed, takeover, inner) => {
  const terms = [term('c0', 100, { yes: [1500] }), term('c1', takeover, { yes: [1500] })];
  const [{ anomaly, advice }] = violationsOf(...terms, ...inner, fault('latency', 'c0', 300, 850));
  expect([anomaly, advice.cause === causes.releasedTwice.cause]).toEqual(['cut-off-leader', isBlamed]);
});

test("a story has the victim's messages and log lines, with repeats folded", () => {
  const said = (kind, at, fields) => message(kind, 'c0', at, { key: 'e0', ...fields });
  const renewals = [300, 600, 900].flatMap((at) => [
    said('sent', at, { words: 'EVAL' }),
    said('received', at + 1, { words: '1' }),
  ]);
  const retries = Array.from({ length: 50 }, (_, nth) => said('printed', 1100 + nth, { text: `retry ${10 + nth}` }));
  const lost = said('printed', 2430, { text: 'lock lost' });
  const chatter = ['a', 'b', 'c', 'd', 'e', 'f', 'g'].map((words, nth) => said('sent', 2100 + nth, { words }));
  const [{ story }] = violationsOf(cutOff(0, { lateMs: 400 }), ...renewals, ...retries, ...chatter, lost);
  expect(story.at(-1).text).toBe('logged: lock lost');
  expect(story.slice(0, 10).map(({ who, text }) => `${who} ${text}`)).toEqual([
    'c0 won it, with a TTL of 1 s',
    'c0 sent `EVAL`, and got `1` (3 times in 600 ms)',
    'c0 logged: retry 10 (50 times in 49 ms)',
    'c1 won it, with a TTL of 1 s',
    'c0 sent `a`',
    'c0 sent `b`',
    'c0 (3 more messages)',
    'c0 sent `f`',
    'c0 sent `g`',
    'c0 said for the last time that it led',
  ]);
});

test('a win that came of a fault, and was never renewed, is not blamed on stepping down', () => {
  const asked = message('sent', 'c0', 50, { key: 'e0' });
  const both = [term('c0', 100, { key: 'e0', asked: 40, yes: [3000] }), term('c1', 1100, { key: 'e0', yes: [3000] })];
  const violations = violationsOf(episode('e0', 0, 4000), asked, ...both, fault('lost-reply', 'c0', 50, 200));
  expect(violations).toMatchObject([{ anomaly: 'cut-off-leader', advice: causes.falseWin }]);
});

test('a late win that its client soon gives up is bounded, although the fault ended meanwhile', () => {
  const late = term('c0', 2000, { asked: 40, yes: [2300], no: 2310 });
  const violations = violationsOf(term('c1', 1100, { yes: [3000] }), late, fault('slow-reply', 'c0', 50, 2200));
  expect(violations).toMatchObject([{ anomaly: 'late-grant', overlap: { ms: 300, bounded: true } }]);
});

test('a leader that the servers refuse before their fault is over did not step down by itself', () => {
  const partition = cutOff(0, { name: 'partition', lateMs: 1200 });
  const heard = (at) => violationsOf(partition, message('received', 'c0', at, { key: 'e0' }))[0];
  expect(heard(3210)).toMatchObject({
    overlap: { bounded: false },
    explanation: expect.stringMatching(/heard from the store/),
  });
  expect(heard(900)).toMatchObject({
    overlap: { bounded: true },
    advice: { cause: expect.stringMatching(/Either the store forgot/) },
  });
});

test('a shared token is blamed on a failover only after a fault of the servers', () => {
  const twins = [term('c0', 100, { resign: 200, token: 1 }), term('c1', 2000, { resign: 2100, token: 1 })];
  expect(violationsOf(...twins, fault('kill', 'n1', 500, 900))[0].advice).toEqual(causes.storeLostCounter);
  expect(violationsOf(...twins)[0].advice.cause).not.toMatch(/failover|servers/);
});
