import { describe, expect, test } from 'vitest';
import { check } from '../../check.ts';
import { election } from './judge.ts';
import { bounds, endsAt, episode, fault, message, script, stall, term, waits } from './testing/script.ts';

const judged = (...parts) => check(script(...parts), election);

/** Five seconds on a key: c0 leads while c1 waits, and then c1 does. With `overlapMs`, c0 goes on for that long. */
function played(key, at, { overlapMs = -100, ...plan } = {}) {
  const sent = [400, 700, 1000, 1300].map((ms) => at + ms);
  return [
    episode(key, at, at + 5000, plan),
    term('c0', at + 100, { key, sent, yes: [at + 2000 + overlapMs], resign: at + 2001 + overlapMs }),
    term('c1', at + 2000, { key, asked: at + 200, yes: [at + 4500], resign: at + 4600 }),
  ].flat();
}
const outcomes = ({ episodes }) => episodes.all.map(({ outcome }) => outcome);

test('only episodes that learn or try are counted, and a remark says how many were left out', async () => {
  const purposes = ['warm-up', 'learn', 'try'].map((purpose, at) => played(`e${at}`, at * 6000, { purpose }));
  expect(await judged(...purposes, endsAt(20_000, { planned: 5 }))).toMatchObject({
    verdict: 'pass',
    episodes: { planned: 5, run: 2, broken: 0 },
    remarks: [expect.stringContaining('3 of 5 episodes were left out'), expect.stringContaining('No takeover')],
  });
});

test('a key ends with its episode', async () => {
  const open = [episode('e2', 0, 1000), waits('c3', 100, 9000, { key: 'e2', type: 'info' })];
  const asked = term('c4', 100, { key: 'e3', yes: [900], no: 1100 });
  const result = await judged(played('e1', 0), ...open, episode('e3', 0, 1000), asked, endsAt(20_000));
  expect(outcomes(result)).toEqual(['passed', 'passed', 'passed']);
});

describe('a fault', () => {
  const cut = { faults: ['client-cut'] };
  const missed = [played('e1', 0, cut), fault('client-cut', 'c0', 1000, 1100, false)];

  test('that never landed leaves its episode not run, unless a repeat stands in', async () => {
    expect(await judged(...missed)).toMatchObject({
      episodes: { planned: 1, run: 0, all: [{ outcome: 'missed' }] },
      remarks: expect.arrayContaining([expect.stringContaining('never landed (client-cut)')]),
    });
    const repeat = [played('e2', 6000, { ...cut, purpose: 'repeat', of: 'e1' }), fault('client-cut', 'c0', 7000, 7100)];
    expect((await judged(...missed, ...repeat)).episodes).toMatchObject({ planned: 1, run: 1 });
  });

  test.each([
    ['of another episode at the same time', fault('client-cut', 'c7', 7000, 9000)],
    ['of the same client in its episode before', fault('client-cut', 'c0', 3000, 5990)],
    ['of the servers before the episode', fault('kill', 'n1', 3000, 5990)],
  ])('%s is never blamed', async (_, other) => {
    const rival = term('c1', 6500, { key: 'e1', yes: [7000] });
    const { violations } = await judged(
      episode('e1', 6000, 9000),
      term('c0', 6100, { key: 'e1', yes: [7000] }),
      rival,
      other,
    );
    expect(violations).toMatchObject([{ anomaly: 'two-leaders', faults: [], faultMarks: [] }]);
  });

  test('that began after a violation is not among its faults', async () => {
    const crash = fault('client-crash', 'c0', 4800, 4820);
    const { violations } = await judged(played('e1', 0, { overlapMs: 200, faults: ['client-crash'] }), crash);
    expect(violations).toMatchObject([{ anomaly: 'two-leaders', faults: [] }]);
  });

  test('that a lost lead sets off at that very moment does not excuse it', async () => {
    const lost = [
      episode('e1', 0, 5000, { faults: ['client-crash'] }),
      term('c0', 100, { key: 'e1', yes: [2900], no: 3000 }),
    ];
    const { violations } = await judged(...lost, fault('client-crash', 'c0', 3000, 4000));
    expect(violations).toMatchObject([{ anomaly: 'lost-lead', faults: [] }]);
    expect((await judged(fault('clock-jump', 'c0', 3000, 4000), ...lost)).violations).toEqual([]);
  });

  test.each([
    [true, 'pass'],
    [false, 'inconclusive'],
  ])('excuses an overlap only if it is a pause that landed: %s', async (landed, verdict) => {
    const paused = [played('e2', 6000, { overlapMs: 500 }), fault('client-pause', 'c0', 7350, 8300, landed)];
    expect((await judged(played('e1', 0), ...paused)).verdict).toBe(verdict);
  });

  test('that no rival outlasted tested no takeover', async () => {
    const remarksIf = async (healedAt) =>
      (
        await judged(
          played('e1', 0, { ...cut, takeover: true, overlapMs: 10 }),
          fault('client-cut', 'c0', 1400, healedAt),
        )
      ).remarks;
    expect(await remarksIf(2100)).toEqual([]);
    expect(await remarksIf(1800)).toEqual([expect.stringContaining('No takeover was tested')]);
  });
});

test('an unfinished episode is no pass, unless a repeat finishes', async () => {
  const unfinished = [played('e1', 0), played('e2', 6000, { finished: false })];
  expect(await judged(...unfinished)).toMatchObject({
    verdict: 'inconclusive',
    reasons: [expect.stringContaining('1 episode never finished')],
    episodes: { planned: 2, run: 1 },
  });
  expect((await judged(...unfinished, played('e3', 12_000, { purpose: 'repeat', of: 'e2' }))).verdict).toBe('pass');
});

describe('an overlap that a stall could explain', () => {
  const doubtful = [played('e1', 0, { overlapMs: 200 }), stall({ client: 'c0' }, 1400, 2190)];
  const repeat = (details) => played('e2', 6000, { purpose: 'repeat', of: 'e1', ...details });

  test.each([
    ['inconclusive', 'no repeat', []],
    ['inconclusive', 'a pass of another episode', [played('e2', 6000)]],
    ['pass', 'a repeat that passes', [repeat()]],
    ['pass', 'a repeat with a very short stall', [repeat(), stall({}, 7000, 7060)]],
    ['inconclusive', 'a repeat that passes but stalls', [repeat(), stall({}, 9000, 9300)]],
    ['inconclusive', 'a repeat that is cut short', [repeat({ finished: false })]],
    [
      'inconclusive',
      'a repeat whose fault misses',
      [fault('latency', 'c0', 300, 400), repeat({ faults: ['latency'] })],
    ],
    ['pass', 'a repeat whose fault misses as its own did', [repeat({ faults: ['latency'] })]],
    ['violation', 'a repeat that shows it without a stall', [repeat({ overlapMs: 200 })]],
  ])('is %s with %s', async (verdict, _, rest) => {
    const result = await judged(...doubtful, ...rest);
    expect([result.verdict, outcomes(result)[0]]).toEqual([verdict, 'doubtful']);
  });

  test('is dropped by a long repeat that stalled only long before the end', async () => {
    const long = (stalledAt) => [
      episode('e2', 6000, 30_000, { purpose: 'repeat', of: 'e1' }),
      stall({}, stalledAt, stalledAt + 300),
    ];
    expect((await judged(...doubtful, ...long(9000))).verdict).toBe('pass');
    expect((await judged(...doubtful, ...long(27_000))).verdict).toBe('inconclusive');
  });

  test('stays in doubt although it came in a confirmation', async () => {
    const confirmation = [played('e2', 6000, { overlapMs: 200, purpose: 'confirm', of: 'e1' })];
    const result = await judged(played('e1', 0), ...confirmation, stall({ client: 'c0' }, 7400, 8190));
    expect(result).toMatchObject({ verdict: 'inconclusive' });
    expect(result.episodes.all[1].doubtfulKinds).toEqual(['one-leader/two-leaders']);
  });

  test.each([
    ['the same faults', [], []],
    ['other faults, which may be accepted', ['client-crash'], ['undecided-key']],
  ])('beside a certain one under %s', async (_, faults, findings) => {
    const certain = [
      played('e2', 6000, { overlapMs: 200, faults }),
      ...faults.map((name) => fault(name, 'c0', 6010, 6020)),
    ];
    expect((await judged(...doubtful, ...certain)).findings.map(({ kind }) => kind)).toEqual(findings);
  });

  test('stays in doubt beside a certain one that is bounded and shorter, which max-overlap may accept', async () => {
    const stepsDown = (key, at, overlapMs) => [
      episode(key, at, at + 5000),
      term('c0', at + 100, {
        key,
        sent: [400, 700, 1000, 1300].map((ms) => at + ms),
        yes: [at + 2000 + overlapMs],
        no: at + 2001 + overlapMs,
      }),
      term('c1', at + 2000, { key, asked: at + 200, yes: [at + 4500], resign: at + 4600 }),
    ];
    const findingsIf = async (certainMs) =>
      (await judged(...stepsDown('e1', 0, 200), doubtful[1], ...stepsDown('e2', 6000, certainMs))).findings;
    expect([await findingsIf(100), await findingsIf(300)]).toMatchObject([[{ kind: 'undecided-key' }], []]);
  });

  test('is dropped by a repeat whose only stall began as it ended', async () => {
    expect((await judged(...doubtful, repeat(), stall({}, 10_995, 11_500))).verdict).toBe('pass');
  });

  test('names a client that keeps stalling by itself, but not one that stalls with the machine', async () => {
    const again = [...doubtful, repeat({ overlapMs: 200 }), stall({ client: 'c0' }, 7400, 8190)];
    expect((await judged(...again)).reasons).toEqual([expect.stringContaining('c0 keeps stalling by itself')]);
    expect((await judged(...again, stall({}, 7400, 8190))).reasons).toEqual([
      expect.stringContaining('quieter machine'),
    ]);
  });
});

test.each([
  ['violation', 'many that are far shorter than the lease', 100, 200],
  ['inconclusive', 'a few long ones', 2000, 4000],
])('under a long TTL, a long overlap is a %s beside stalls, %s', async (verdict, _, ms, everyMs) => {
  const stalls = Array.from({ length: 60_000 / everyMs }, (__, at) => stall({}, at * everyMs, at * everyMs + ms));
  const terms = [
    term('c0', 100, { ttlMs: 30_000, yes: [50_000] }),
    term('c1', 40_000, { ttlMs: 30_000, yes: [50_000] }),
  ];
  expect((await judged(...terms, ...stalls)).verdict).toBe(verdict);
});

describe('the bound of recovers', () => {
  const crashed = [term('c0', 100, { yes: [101] }), fault('client-crash', 'c0', 1000, 2500)];
  const polls = (everyMs, from, to) =>
    Array.from({ length: (to - from) / everyMs + 1 }, (_, nth) => message('sent', 'c1', from + nth * everyMs)).flat();
  const toldAt = (at) =>
    [message('sent', 'c1', 200), message('received', 'c1', at), message('sent', 'c1', at + 1)].flat();

  test.each([
    ['held', 'a win within two leases and a poll', 3190, polls(200, 200, 3000)],
    ['broken', 'a later win', 3300, polls(200, 200, 3200)],
    ['held', 'a waiter that polls slowly', 4300, polls(4000, 200, 4200)],
    ['broken', 'a waiter that the server wakes late', 3300, toldAt(3290)],
    ['held', 'a waiter that starts late', 5000, polls(200, 3000, 4800)],
    [
      'held',
      'a pause that did not land',
      4300,
      [...polls(200, 200, 4200), ...fault('client-pause', 'c1', 900, 4200, false)],
    ],
    ['held', 'a failover', 3900, [...polls(200, 200, 3800), ...fault('kill', 'n1', 600, 900)]],
    [
      'held',
      'a link that is slow to carry bytes again',
      4000,
      [...toldAt(3990), ...fault('client-cut', 'c1', 300, 1100)],
    ],
  ])('is %s with %s', async (status, _, wonAt, rest) => {
    const { guarantees } = await judged(...crashed, term('c1', wonAt, { asked: 190 }), rest);
    expect(guarantees.find(({ name }) => name === 'recovers').status).toBe(status);
  });

  test.each([
    ['inconclusive', 'a fifth of it', 250],
    ['broken', 'little of it', 60],
  ])('is %s for a long wait in which stalls took %s', async (status, _, ms) => {
    const stalls = Array.from({ length: 11 }, (__, at) => stall({}, 1000 * at + 1000, 1000 * at + 1000 + ms));
    const { guarantees } = await judged(...crashed, waits('c1', 190), polls(200, 200, 12_000), ...stalls);
    expect(guarantees.find(({ name }) => name === 'recovers').status).toBe(status);
  });

  test('does not grow with a silence that never ends', async () => {
    const { violations } = await judged(...crashed, waits('c1', 190), polls(200, 200, 600), endsAt(3300));
    expect(violations).toMatchObject([{ anomaly: 'no-leader' }]);
  });
});

test('the worst margin is the smallest', async () => {
  const stepsDown = (key, at, marginMs) => [
    term('c0', at, { key, yes: [at + 2000 - marginMs], no: at + 2010 - marginMs }),
    term('c1', at + 2000, { key, asked: at + 10, yes: [at + 2100], resign: at + 2101 }),
    fault('client-cut', 'c0', at + 1000, at + 2500),
  ];
  const { timings } = await judged(...stepsDown('a', 100, 300), ...stepsDown('b', 5000, 100));
  expect(timings.margin).toEqual({ medianMs: 200, worstMs: 100, samples: 2 });
});

test.each([
  ['returns at once while the leader is still cut off', 3000, { medianMs: 550, worstMs: 550, samples: 1 }],
  ['reaches the store', 1490, undefined],
])('a margin counts unless the key was released: a resign that %s', async (_, healedAt, margin) => {
  const { timings } = await judged(
    term('c0', 50, { yes: [1450], no: 1500, resign: 1501 }),
    term('c1', 2000, { asked: 100, yes: [2100], resign: 2101 }),
    fault('client-cut', 'c0', 900, healedAt),
  );
  expect(timings?.margin).toEqual(margin);
});

test('in a rollout, a version without leads is taken to lead until it resigns', async () => {
  const { violations } = await judged(
    bounds({ recoveryMs: 2000, names: { c0: 'old', c1: 'new' } }),
    term('c0', 50, { resign: 4000 }),
    term('c1', 2000, { asked: 100, yes: [2100, 5000], resign: 5010 }),
  );
  expect(violations).toMatchObject([{ anomaly: 'two-leaders' }]);
});
