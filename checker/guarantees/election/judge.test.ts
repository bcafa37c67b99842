import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check } from '../../check.ts';
import { historyOf } from '../../history/pairing.ts';
import { election } from './judge.ts';
import { drawElection } from './terms/drawing.ts';
import { bruteForce } from './testing/brute-force.ts';
import { historyOfElection, randomElections } from './testing/random-elections.ts';
import { bounds, endsAt, eventsOf, fault, script, stall, term, waits } from './testing/script.ts';

const judged = (...parts) => election.judge(script(...parts), {});
const statusOf = (name, ...parts) => judged(...parts).guarantees.find((one) => one.name === name).status;
const anomalies = (name, ...parts) => [
  ...new Set(judged(...parts).violations.flatMap(({ guarantee, anomaly }) => (guarantee === name ? anomaly : []))),
];

describe('one-leader', () => {
  const a = term('c0', 100, { yes: [101, 3000], resign: 3001 });
  const b = term('c1', 2000, { asked: 50, yes: [2001, 4000], resign: 4001 });

  test.each([
    ['two-leaders', 'no fault', []],
    ['cut-off-leader', 'a cut of the earlier leader', fault('client-cut', 'c0', 900, 3000)],
    ['cut-off-leader', 'lost replies that ended within the TTL before', fault('lost-reply', 'c0', 200, 1100)],
    ['two-leaders', 'a cut that ended over a TTL before', fault('client-cut', 'c0', 200, 900)],
    ['two-leaders', 'a cut of a third client', fault('client-cut', 'c2', 900, 3000)],
    ['late-grant', 'slow replies to the later campaign', fault('slow-reply', 'c1', 40, 1999)],
    ['two-leaders', 'slow replies that began after the earlier win', fault('slow-reply', 'c1', 500, 1999)],
    ['two-leaders', "a jump of the earlier leader's clock", fault('clock-jump', 'c0', 900, 3000)],
    ['after-failover', 'a killed server', fault('kill', 'n1', 500, 1500)],
    [
      'cut-off-leader',
      'a cut and a killed server',
      [...fault('kill', 'n1', 500, 1500), ...fault('client-cut', 'c0', 900, 3000)],
    ],
    [
      'late-grant',
      'slow replies and a killed server',
      [...fault('kill', 'n1', 500, 1500), ...fault('slow-reply', 'c1', 40, 1999)],
    ],
  ])('an overlap is %s with %s', (anomaly, _, faults) => {
    expect(anomalies('one-leader', a, b, faults)).toEqual([anomaly]);
  });

  test('a violation names both clients and the length of the overlap', () => {
    const [{ headline, story }] = judged(a, b).violations;
    expect(headline).toBe('two leaders held "k" for 1 s');
    expect(story.map(({ who }) => who)).toEqual(['c0', 'c1', 'c0', 'c0']);
  });

  test('a lower token shows a late grant where no fault does', () => {
    const late = term('c1', 2000, { asked: 50, yes: [2500], token: 1 });
    expect(anomalies('one-leader', term('c0', 100, { yes: [3000], token: 2 }), late)).toEqual(['late-grant']);
  });

  test('a cut-off leader that stays on has one cause for all its overlaps', () => {
    const stays = term('c0', 100, { yes: [9000] });
    const successors = [term('c1', 1500, { yes: [1600], resign: 1601 }), term('c2', 7000, { yes: [7100] })];
    expect(anomalies('one-leader', stays, ...successors, fault('client-cut', 'c0', 400, 2500))).toEqual([
      'cut-off-leader',
    ]);
  });

  test("a cut-off leader's overlap does not hide the one that its blind release causes", () => {
    const cut = term('c0', 100, { yes: [2400], no: 2510, resign: 2511 });
    const rivals = [term('c1', 1500, { asked: 10, yes: [2800] }), term('c2', 2520, { asked: 20, yes: [2700] })];
    expect(anomalies('one-leader', cut, ...rivals, fault('client-cut', 'c0', 400, 2500))).toEqual([
      'cut-off-leader',
      'two-leaders',
    ]);
  });

  test.each([
    ['a yes may take 50 ms to reach us', term('c0', 100, { yes: [1900], answerMs: 149 }), []],
    ['a yes after the first no is ignored', term('c0', 100, { yes: [101, 3000], no: 1000 }), []],
    ['a throw ends the term', term('c0', 100, { yes: [101, 3000], threw: 1000 }), []],
    ['a crash ends the term', a, fault('client-crash', 'c0', 1900, 3500)],
    ['another key is no rival', term('c0', 100, { key: 'other', yes: [3000] }), []],
    ['a pause excuses the leader', a, fault('client-pause', 'c0', 500, 2100)],
    [
      'a pause during its campaign excuses the later term',
      term('c0', 100, { yes: [2800] }),
      fault('client-pause', 'c1', 1500, 1900),
    ],
  ])('%s', (_, earlier, faults) => {
    expect(anomalies('one-leader', earlier, b, faults)).toEqual([]);
  });

  test.each([
    ['a pause that begins after the overlap did', fault('client-pause', 'c0', 2500, 2900)],
    ['a pause of 10 ms', fault('client-pause', 'c0', 1990, 2000)],
    ['a pause that ended over a TTL before the last yes', fault('client-pause', 'c0', 500, 1900)],
    ['a pause of a waiter, over a TTL before its win', fault('client-pause', 'c1', 100, 900)],
    ['a long stall that ended over a TTL before', stall({ client: 'c0' }, 200, 700)],
    ['a pause before the campaign', fault('client-pause', 'c0', 10, 60)],
    ['a stall of a third client', stall({ client: 'c2' }, 500, 1900)],
    ['a short stall long before', stall({ client: 'c0' }, 200, 400)],
  ])('%s does not excuse', (_, faults) => {
    expect(anomalies('one-leader', a, b, faults)).toEqual(['two-leaders']);
  });

  test.each([
    ['broken', 'every 300 ms', [400, 700, 1000, 1300], [[1500, 2100]]],
    ['held', 'every 300 ms', [400, 700, 1000, 1300], [[1400, 2100]]],
    [
      'held',
      'every 300 ms',
      [400, 700, 1000, 1300],
      [
        [1300, 1690],
        [1700, 2100],
      ],
    ],
    ['held', 'every 800 ms', [900, 1700], [[1900, 2100]]],
    ['broken', 'every 800 ms', [900, 1700], [[2000, 2100]]],
    ['held', 'at times that are not recorded', [], [[2000, 2100]]],
    ['held', 'too seldom to show its renewals', [110], [[1800, 2100]]],
    ['broken', 'only after a whole TTL', [1400], [[2010, 2100]]],
  ])('it is %s if the leader sends %s (%j) and is paused at %j', (status, _, sent, pauses) => {
    const leader = term('c0', 100, { yes: [101, 3000], sent, resign: 3001 });
    const paused = pauses.map(([from, to]) => fault('client-pause', 'c0', from, to));
    expect(statusOf('one-leader', leader, term('c1', 2110, { asked: 50, yes: [4000] }), ...paused)).toBe(status);
  });

  test('the silence of a client that is cut off is no gap between its messages', () => {
    const leader = term('c0', 100, { yes: [3000], sent: [300, 500, 1400, 1600, 1790, 2200, 2400] });
    const faults = [fault('client-cut', 'c0', 510, 1390), fault('client-pause', 'c0', 1800, 2000)];
    expect(anomalies('one-leader', leader, b, ...faults)).toEqual(['cut-off-leader']);
  });

  test('a pause that is no freeze excuses an overlap only up to its own length', () => {
    const rest = [b, fault('client-cut', 'c0', 900, 3000), fault('client-pause', 'c0', 1980, 2050)];
    expect(anomalies('one-leader', term('c0', 100, { yes: [2090] }), ...rest)).toEqual([]);
    expect(anomalies('one-leader', term('c0', 100, { yes: [2110] }), ...rest)).toEqual(['cut-off-leader']);
  });

  test('the overlap of a woken leader begins a TTL after it woke', () => {
    expect(judged(a, b, fault('client-pause', 'c0', 500, 1900))).toMatchObject({
      violations: [
        { headline: 'two leaders held "k" for 100 ms', explanation: expect.stringMatching(/c0 had been frozen/) },
      ],
      findings: [],
    });
  });

  test('a slow yes is believed when it returns', () => {
    const { violations } = judged(
      term('c0', 100, { yes: [1000], answerMs: 1500 }),
      b,
      fault('slow-reply', 'c0', 990, 2499),
    );
    expect(violations).toMatchObject([
      { overlap: { ms: 450 }, advice: { cause: expect.stringMatching(/asked the store/) } },
    ]);
  });

  test.each([
    ['inconclusive', 'as long as the overlap', 2200, stall({ client: 'c0' }, 1950, 2150)],
    ['broken', 'shorter than the overlap', 2250, stall({ client: 'c0' }, 1950, 2150)],
    [
      'inconclusive',
      'of several that add up',
      2250,
      [...stall({}, 1100, 1200), ...stall({ client: 'c1' }, 1950, 2150)],
    ],
    ['inconclusive', 'that could have cost the lease', 2900, stall({ client: 'c0' }, 1300, 2000)],
    ['inconclusive', 'of the store', 2900, stall({ store: true }, 1300, 2000)],
    ['broken', 'that leaves over a TTL unexplained', 3750, stall({ client: 'c0' }, 1300, 2000)],
  ])('it is %s, and never held, with a stall %s', (status, _, lastYes, stalls) => {
    const leader = term('c0', 100, { yes: [lastYes], sent: [400, 700, 1000, 1290] });
    expect(statusOf('one-leader', leader, b, stalls)).toBe(status);
  });

  test('a stall of the store, which any fault of its servers brings, does not excuse an overlap', () => {
    const unchecked = [term('c0', 100, { resign: 2600 }), term('c1', 2000, { resign: 2700 })];
    const outage = [fault('partition', 'n1', 500, 3000), stall({ store: true }, 500, 3000)];
    expect(anomalies('one-leader', ...unchecked, ...outage)).toEqual(['after-failover']);
  });

  test('an overlap that a stall may have caused stays in doubt beside a violation of another kind', () => {
    const cutOff = [a, b, fault('client-cut', 'c0', 900, 3000)];
    const later = [term('c2', 5000, { yes: [7000], resign: 7001 }), term('c3', 6500, { yes: [7000], resign: 7001 })];
    const { violations, findings } = judged(...cutOff, ...later, stall({ client: 'c2' }, 6000, 6150));
    expect(violations).toMatchObject([{ anomaly: 'cut-off-leader' }]);
    expect(findings).toMatchObject([{ kind: 'undecided-key' }]);
  });

  test('a leads that ends in ok with the value false is refused, not taken for a yes', () => {
    const saysNo = a.map((event) => (event.f === 'leads' && event.type === 'ok' ? { ...event, value: false } : event));
    expect(() => judged(saysNo, b)).toThrow(/record a no or a refusal as fail/);
  });

  test("a finding gives the length of an excused term's stale belief", () => {
    const [finding] = judged(a, b, fault('client-pause', 'c0', 500, 2600)).findings;
    expect(finding).toMatchObject({ kind: 'stale-belief', explanation: expect.stringContaining('another 400 ms') });
  });

  test('the stall that a paused client measures is the pause, and excuses no later term', () => {
    const paused = (to) => [fault('client-pause', 'c0', 500, to), stall({ client: 'c0' }, 495, to + 5)];
    const { findings, remarks } = judged(a, b, ...paused(2600));
    expect(findings).toMatchObject([{ explanation: expect.stringContaining('c0 was paused') }]);
    expect(remarks).toEqual([]);
    const next = term('c0', 1210, { asked: 1201, yes: [3000] });
    expect(anomalies('one-leader', next, b, ...paused(1200))).toEqual(['two-leaders']);
  });

  test('without leads a term is certain until its resign is called', () => {
    const next = term('c1', 2000, { resign: 2500 });
    expect(anomalies('one-leader', term('c0', 100, { resign: 2100 }), next)).toEqual(['two-leaders']);
    expect(anomalies('one-leader', term('c0', 100, { resign: 1900, resigned: 2100 }), next)).toEqual([]);
  });

  test('it is tested only by a term that kept a rival waiting for over a TTL, or at all with workMs', async () => {
    expect(statusOf('one-leader', a, waits('c1', 500, 1600))).toBe('held');
    expect(statusOf('one-leader', a, waits('c1', 500, 1400))).toBe('untested');
    expect((await check(script(a), election)).verdict).toBe('inconclusive');
    expect(statusOf('one-leader', a, waits('c1', 500, 600), bounds({ recoveryMs: 2000, workMs: 300 }))).toBe('held');
  });
});

describe('loss-noticed', () => {
  const successor = term('c1', 2000, { yes: [2001], resign: 2002 });
  const paused = fault('client-pause', 'c0', 500, 2500);
  const believes = (until, no) => term('c0', 100, { yes: [until], no });

  test.each([
    ['broken', 'a yes after the bound', believes(5600), []],
    ['held', 'a no within the bound', believes(5400, 5450), []],
    ['untested', 'a yes within the bound, and no more questions', believes(5400), []],
    ['untested', 'a later fault of its link', believes(5600), fault('client-cut', 'c0', 3000, 3100)],
    ['untested', 'a later fault of the store', believes(5600), fault('pause', 'n1', 3000, 3100)],
    ['inconclusive', 'stalls that use up the difference', believes(5600), stall({}, 3000, 3200)],
    ['broken', "another client's fault", believes(5600), fault('client-cut', 'c1', 3000, 3100)],
    ['untested', 'a longer TTL from the store', term('c0', 100, { yes: [5600], ttlMs: 2000 }), []],
    ['untested', "a backend's takeover time", believes(5600), bounds({ recoveryMs: 2000, takeoverMs: 2000 })],
  ])('is %s with %s', (status, _, leader, faults) => {
    expect(statusOf('loss-noticed', leader, successor, paused, faults)).toBe(status);
  });

  test('a win that came of a fault does not replace a leader that no fault touched', () => {
    const falseWin = [
      term('c1', 2000, { asked: 1500, yes: [2100], resign: 2101 }),
      fault('lost-reply', 'c1', 1600, 1700),
    ];
    expect(anomalies('loss-noticed', believes(9000), ...falseWin)).toEqual([]);
  });

  test('a win that arrives late does not replace the real leader', () => {
    const late = term('c1', 2000, { asked: 10, no: 2001 });
    expect(anomalies('loss-noticed', believes(9000), late, fault('slow-reply', 'c1', 5, 1999))).toEqual([]);
  });
});

describe('keeps-lead', () => {
  const loses = term('c0', 4000, { yes: [4800], no: 4900 });

  test.each([
    ['broken', 'no fault', []],
    ['broken', 'a fault over a lease before the win', fault('client-cut', 'c0', 1000, 2900)],
    ['broken', "another client's fault", fault('client-cut', 'c1', 4000, 5000)],
    ['untested', 'a fault within that lease', fault('client-cut', 'c0', 1000, 3100)],
    ['untested', 'a fault of the store', fault('partition', 'n2', 1000, 3100)],
    ['inconclusive', 'a stall', stall({ client: 'c0' }, 4100, 4250)],
    ['broken', 'a very short stall', stall({ client: 'c0' }, 4100, 4160)],
    ['inconclusive', 'a stall of the store', stall({ store: true }, 4100, 4800)],
  ])('is %s by a no with %s', (status, _, faults) => {
    expect(statusOf('keeps-lead', loses, faults)).toBe(status);
  });

  test('a leads that the end of the run cuts off is no throw', () => {
    const [asked, answered] = term('c0', 100, { threw: 200 }).slice(-2);
    expect(statusOf('keeps-lead', term('c0', 100), asked, endsAt(210), { ...answered, ms: 211 })).toBe('untested');
  });

  test('its story shows a late resign that may have freed the key', () => {
    const [{ headline, story }] = judged(loses, term('c1', 3000, { resign: 3100, resigned: 4700 })).violations;
    expect(headline).toMatch(/a late resign of c1/);
    expect(story[1]).toMatchObject({ who: 'c1', text: expect.stringContaining('resigning') });
    const handover = term('c1', 3000, { resign: 3990, resigned: 4005 });
    expect(judged(loses, handover).violations[0].headline).toMatch(/with nothing wrong/);
  });

  test('it is broken by a throw, and held by a term that outlasts two TTLs', () => {
    expect(statusOf('keeps-lead', term('c0', 100, { threw: 200 }))).toBe('broken');
    expect(statusOf('keeps-lead', term('c0', 100, { yes: [2200] }))).toBe('held');
    expect(statusOf('keeps-lead', term('c0', 100, { yes: [2200], ttlMs: 2000 }))).toBe('untested');
  });

  test('the explanation quotes what was thrown', () => {
    const explain = (error) => judged(term('c0', 100, { threw: 200, error })).violations[0].explanation;
    expect(explain('no such\nmethod')).toContain('it threw "no such\\nmethod" when asked');
    expect(explain(undefined)).toContain('it threw when asked');
  });
});

describe('recovers', () => {
  const crashed = [term('c0', 100, { yes: [101] }), fault('client-crash', 'c0', 1500, 2500)];
  const refusals = (everyMs) =>
    Array.from({ length: 5000 / everyMs }, (_, n) => waits('c1', n * everyMs + 1, n * everyMs + 5)).flat();

  test.each([
    [['no-leader'], 'a campaign that is still open after the bound', [...waits('c1', 200), ...endsAt(4600)]],
    [['no-leader'], 'a win after the bound', term('c1', 4600, { asked: 200 })],
    [['no-leader'], 'campaigns that are refused again and again', refusals(100)],
    [[], 'campaigns that are too far apart', refusals(1000)],
    [[], 'a history that ends within the bound', [...waits('c1', 200), ...endsAt(4400)]],
    [[], 'a campaign that ignores its signal', [...waits('c1', 200, Infinity, { cancel: 300 }), ...endsAt(9000)]],
    [[], 'another fault', [...waits('c1', 200), ...fault('client-cut', 'c0', 3000, 3100), ...endsAt(6000)]],
    [
      ['no-leader'],
      "a fault of another key's client",
      [...waits('c1', 200), ...fault('client-cut', 'c2', 3000, 3100), ...endsAt(6000)],
    ],
    [[], 'a stall', [...waits('c1', 200), ...stall({}, 3000, 3500), ...endsAt(4600)]],
    [
      ['starved-waiter'],
      'a rival that wins and leaves',
      [...waits('c1', 200), ...term('c2', 2600, { resign: 2700 }), ...endsAt(5800)],
    ],
  ])('after a crash it finds %j with %s', (expected, _, rest) => {
    expect(anomalies('recovers', ...crashed, rest)).toEqual(expected);
  });

  test('it is inconclusive if stalls use up the bound of a waiter that never wins', () => {
    expect(statusOf('recovers', ...crashed, waits('c1', 200), stall({}, 3000, 3500), endsAt(4600))).toBe(
      'inconclusive',
    );
  });

  test('it is tested once a key has passed to a waiter', () => {
    expect(statusOf('recovers', ...crashed, term('c1', 1600, { asked: 200 }))).toBe('held');
    expect(statusOf('recovers', ...crashed, term('c1', 1600))).toBe('untested');
  });
});

describe('rising-tokens', () => {
  const first = term('c0', 100, { asked: 10, yes: [200], resign: 201, token: 5 });
  const second = (token, asked = 20) => term('c1', 300, { asked, yes: [400], token });

  test.each([
    [[], 'a higher token', [second(6)]],
    [['shared-token'], 'the same token', [second(5)]],
    [['falling-token'], 'a lower token of a waiter that queued with the first', [second(4)]],
    [[], 'the same, if that waiter was paused', [second(4), fault('client-pause', 'c1', 30, 290)]],
    [['falling-token'], 'a paused client that asked later', [second(4, 250), fault('client-pause', 'c1', 260, 290)]],
    [[], 'a late win that was never believed', [term('c1', 300, { asked: 5, no: 301, token: 4 })]],
  ])('it finds %j with %s', (expected, _, rest) => {
    expect(anomalies('rising-tokens', first, ...rest)).toEqual(expected);
  });
});

describe('fenced-effects', () => {
  const paused = fault('client-pause', 'c0', 500, 2400);
  const successor = (token) => term('c1', 2000, { yes: [3000], acts: [2100], token });

  test('a lower token must be refused', () => {
    const stale = (work) => term('c0', 100, { yes: [400], token: 1, ...work });
    expect(anomalies('fenced-effects', stale({ acts: [2500] }), successor(2), paused)).toEqual(['stale-token']);
    expect(statusOf('fenced-effects', stale({ refused: [2500] }), successor(2), paused)).toBe('held');
    expect(statusOf('fenced-effects', stale({ acts: [450] }), successor(2), paused)).toBe('untested');
  });

  test("without tokens an act inside another's term breaks it, unless it is excused, which a remark says", () => {
    const stale = term('c0', 100, { yes: [400], acts: [2500] });
    expect(anomalies('fenced-effects', stale, successor())).toEqual(['unfenced-act']);
    expect(judged(stale, successor(), paused)).toMatchObject({
      violations: [],
      remarks: [expect.stringContaining('no fencing tokens')],
    });
  });

  test('it never holds without tokens, or if they do not rise', () => {
    for (const work of [{ acts: [2500] }, { refused: [2500] }])
      expect(statusOf('fenced-effects', term('c0', 100, { yes: [400], ...work }), successor(), paused)).toBe(
        'untested',
      );
    const former = term('c0', 100, { yes: [400], token: 2, acts: [450, 2500] });
    expect(statusOf('fenced-effects', former, term('c1', 2000, { token: 1, refused: [2100] }), paused)).toBe(
      'untested',
    );
  });

  test("the successor is not blamed for working during a woken leader's stale belief", () => {
    expect(anomalies('fenced-effects', term('c0', 100, { yes: [2600] }), successor(), paused)).toEqual([]);
  });
});

describe('what it measures', () => {
  const parts = [
    term('c0', 100, { yes: [400], resign: 500 }),
    term('c1', 520, { asked: 200, yes: [900] }),
    fault('client-crash', 'c1', 1000, 2500),
    term('c2', 1900, { asked: 300, yes: [4300], no: 4400, resign: 4401 }),
    fault('client-cut', 'c2', 3000, 4350),
    term('c0', 4000, { asked: 600, yes: [5000], resign: 5001 }),
    term('c1', 5041, { asked: 3000, yes: [5100], resign: 5101 }),
  ];

  test.each([
    [150, 1000],
    [300, undefined],
  ])('a takeover counts only if a rival waited nearly from the crash at 100 ms: from %i', (asked, worstMs) => {
    const crashed = [term('c0', 99), fault('client-crash', 'c0', 100, 2500), term('c1', 1100, { asked, yes: [1200] })];
    expect(judged(...crashed).timings.takeover?.worstMs).toBe(worstMs);
  });

  test('the timings', () => {
    expect(judged(...parts).timings).toEqual({
      takeover: { medianMs: 900, worstMs: 900, samples: 1 },
      handover: { medianMs: 30, worstMs: 40, samples: 2 },
      notice: { medianMs: 400, worstMs: 400, samples: 1 },
      overlap: { medianMs: 300, worstMs: 300, samples: 1 },
      margin: { medianMs: 0, worstMs: 0, samples: 1 },
    });
  });

  test('the terms, overlaps and gaps of a picture', () => {
    const [{ terms, overlaps, gaps }] = drawElection(script(...parts)).keys;
    expect(terms.map(({ ending }) => ending)).toEqual([
      'resigned',
      'crashed',
      expect.stringContaining('lost'),
      'resigned',
      'resigned',
    ]);
    expect(overlaps).toEqual([{ from: 4000e6, to: 4300e6, holders: ['c2', 'c0'], anomaly: 'cut-off-leader' }]);
    expect(gaps.map(({ from, to }) => (to - from) / 1e6)).toEqual([1, 20, 900, 40]);
  });
});

test.each([
  ['knows campaign', (event) => ({ ...event, f: 'acquire' })],
  ['lacks a "time"', (event) => ({ ...event, time: undefined })],
  ['names no client', (event) => ({ ...event, value: { ttlMs: 5 } })],
  ['needs a ttlMs', (event) => ({ ...event, value: { client: 'c0' } })],
  ['has the token', (event) => ({ ...event, value: { ...event.value, token: 'x' } })],
  ['before any campaign', (event) => ({ ...event, f: 'leads' })],
])('a bad history is refused with "%s" and its line', (message, spoil) => {
  const history = historyOf(eventsOf(term('c0', 100)).map(spoil));
  expect(() => election.judge(history, {})).toThrow(
    expect.objectContaining({ message: expect.stringContaining(message), line: 1 }),
  );
});

test("a restarted client's wait counts from its own campaign, and not from the one before the crash", () => {
  const crashed = [waits('c0', 100, 310), fault('client-crash', 'c0', 300, 400)];
  const statusIf = (won) => statusOf('recovers', ...crashed, term('c0', won, { asked: 700, resign: won + 100 }));
  expect([statusIf(3600), statusIf(3800)]).toEqual(['untested', 'broken']);
});

test('it agrees with a brute-force judge on random histories', () => {
  const numRuns = Number(process.env.FENCEPOST_ELECTIONS ?? 600);
  const seen = Object.fromEntries(
    election.judge(script()).guarantees.map(({ name }) => [name, { broken: 0, doubtful: 0 }]),
  );
  const agrees = fc.property(randomElections, (made) => {
    const { guarantees } = election.judge(historyOfElection(made), {});
    const namesIf = (holds) => guarantees.filter(holds).map(({ name }) => name);
    const found = bruteForce(made);
    expect(namesIf(({ status }) => status === 'broken')).toEqual(found.broken);
    // A guarantee that is in doubt for several reasons gives only the first.
    expect(namesIf(({ status }) => status === 'inconclusive')).toEqual(expect.arrayContaining(found.doubtful));
    expect(found.doubtful).toEqual(expect.arrayContaining(namesIf(({ reason }) => /a stall/.test(reason))));
    for (const [status, names] of Object.entries(found)) for (const name of names) seen[name][status]++;
  });
  fc.assert(agrees, { seed: 1, numRuns, unbiased: true });
  for (const { broken } of Object.values(seen)) {
    expect(broken).toBeGreaterThan(numRuns / 100);
    expect(broken).toBeLessThan(0.9 * numRuns);
  }
  for (const name of ['one-leader', 'keeps-lead', 'recovers']) expect(seen[name].doubtful).toBeGreaterThan(0);
}, 0);

test('a term that was never asked, while others were, leaves its overlap in doubt', () => {
  const elsewhere = [
    term('c2', 100, { key: 'j', yes: [101, 3000], resign: 3001 }),
    waits('c3', 50, 3000, { key: 'j' }),
  ];
  const statusIf = (resign) =>
    statusOf('one-leader', term('c0', 100, { resign }), term('c1', 3000, { resign: 4000 }), ...elsewhere);
  expect([statusIf(2900), statusIf(5000)]).toEqual(['held', 'inconclusive']);
});

test("Jepsen's kill of a node ends the term of a client of that name, unless the client goes on calling", () => {
  const rival = term('b', 3000, { asked: 50, resign: 6000 });
  const statusIf = (details) => statusOf('one-leader', term('a', 100, details), fault('kill', 'a', 2000, 7000), rival);
  expect([statusIf({}), statusIf({ acts: [4000] })]).toEqual(['held', 'broken']);
});

test('a key is contended if a client waited while another led, even one that never won', () => {
  const contendedIf = (from, to) =>
    drawElection(script(term('a', 10, { resign: 700 }), waits('b', from, to))).counts[0].count;
  expect([contendedIf(20, 500), contendedIf(800, 900)]).toEqual([1, 0]);
});
