import { describe, expect, test } from 'vitest';
import { check } from '../../../check.ts';
import { election } from '../judge.ts';
import { bounds, endsAt, episode, fault, message, script, stall, term, waits } from '../testing/script.ts';

const every = (stepMs, from, to) =>
  Array.from({ length: Math.floor((to - from) / stepMs) + 1 }, (_, at) => from + at * stepMs);
const copy = (client, at, runningAt = at + 1, fields = {}) => [
  ...message('copy', client, at, { state: 'starting', ...fields }),
  ...message('copy', client, runningAt, { state: 'running', ...fields }),
];
const work = (client, times, fields) => times.flatMap((at) => message('work', client, at, fields));

async function judged(...parts) {
  const { guarantees, violations } = await check(script(...parts), election);
  const of = (name) => guarantees.find((one) => one.name === name);
  return { of, violations, anomalies: violations.map(({ anomaly }) => anomaly) };
}

/** c0 leads until 1500, and c1 from 2000 to 5000. */
const handover = (details = { no: 1500 }) =>
  [
    copy('c0', 0),
    copy('c1', 100),
    term('c0', 50, { asked: 0, yes: every(50, 50, 1450), ...details }),
    term('c1', 2000, { asked: 100, yes: every(50, 2000, 5000), resign: 5010 }),
  ].flat();
const cut = (to = 2600) => fault('client-cut', 'c0', 900, to);

describe('a work line', () => {
  test('breaks nothing between its own term and the next', async () => {
    const { of, anomalies } = await judged(
      handover(),
      cut(),
      work('c0', every(100, 100, 1900)),
      work('c1', every(100, 2000, 5000)),
    );
    expect([of('one-leader').status, anomalies]).toEqual(['held', []]);
  });

  test.each([
    ['a loss', { no: 1500 }, 'stopped leading 900 ms before'],
    ['SIGTERM', { resign: 1500, resigned: 2500 }, 'been sent SIGTERM 900 ms before'],
  ])("after %s breaks one-leader inside another's term", async (_, details, told) => {
    const { violations } = await judged(handover(details), cut(3000), work('c0', every(100, 100, 2400)));
    expect(violations).toMatchObject([
      { anomaly: 'work-without-lead', overlap: { ms: 400, bounded: true }, explanation: expect.stringContaining(told) },
    ]);
  });

  test('of a waiter that is stopped is told with its SIGTERM, and quoted', async () => {
    const waiter = [
      ...copy('c2', 100),
      ...waits('c2', 100, 3001, { cancel: 3000 }),
      ...work('c2', [3100], { text: 'tick' }),
    ];
    const [{ story }] = (await judged(handover(), cut(), waiter)).violations;
    const told = story.filter(({ who }) => who === 'c2').map(({ text }) => text);
    expect(told).toEqual(['was sent SIGTERM', 'did work, although c1 led: tick']);
  });

  test('is unbounded if it goes on for as long as the term', async () => {
    const { violations } = await judged(handover(), cut(), work('c0', every(100, 100, 6000)));
    expect(violations).toMatchObject([{ overlap: { bounded: false } }]);
  });

  test.each([
    ['arrives with the win', work('c0', [2040])],
    ['was written before the win', work('c0', [2090], { ms: 80 })],
    ['follows a freeze', [...fault('client-pause', 'c0', 1460, 2500), ...work('c0', [2600, 3400])]],
  ])('breaks nothing if it %s', async (_, events) => {
    expect((await judged(handover({ no: 1455 }), cut(), events)).of('one-leader').status).toBe('held');
  });

  test('counts again one TTL after a freeze', async () => {
    const events = [...fault('client-pause', 'c0', 1460, 2500), ...work('c0', [2600, 3600])];
    expect((await judged(handover({ no: 1455 }), cut(), events)).anomalies).toEqual(['work-without-lead']);
  });

  test.each([
    [[2610], 'inconclusive'],
    [[2610, 2620], 'inconclusive'],
    [[2610, 2700], 'broken'],
    [[2300], 'broken'],
    [[3500], 'broken'],
  ])('at %j, with a fault that heals at 2600, is %s', async (times, status) => {
    expect((await judged(handover(), cut(), work('c0', times))).of('one-leader').status).toBe(status);
  });

  test('is in doubt if a stall could have delayed it', async () => {
    const { of } = await judged(handover(), cut(), work('c0', [2200]), stall({ client: 'c0' }, 1850, 2199));
    expect(of('one-leader').status).toBe('inconclusive');
  });
});

describe('with work alone', () => {
  const alone = { terms: false };
  // Each is taken to lead for a TTL after its last line, so these terms overlap.
  const copies = [
    copy('c0', 0, 1, alone),
    copy('c1', 100, 101, alone),
    term('c0', 50, { asked: 0, yes: every(50, 50, 2450), no: 2500 }),
    term('c1', 2000, { asked: 100, yes: every(50, 2000, 5000), resign: 5010 }),
    work('c0', every(100, 50, 1550)),
  ].flat();
  const [steady, turns] = [work('c1', every(100, 2000, 5000)), work('c0', [2250, 2350, 2450])];

  test('a handover holds, and says nothing about losses', async () => {
    const { of, anomalies } = await judged(copies, steady);
    expect([anomalies, ...['one-leader', 'keeps-lead', 'loss-noticed'].map((name) => of(name).status)]).toEqual([
      [],
      'held',
      'untested',
      'untested',
    ]);
  });

  test('two copies that take turns break one-leader', async () => {
    expect((await judged(copies, steady, turns)).anomalies).toEqual(['alternating-work']);
  });

  test('so they do not if each turn follows a restart, or takes a lease', async () => {
    const restarts = [2200, 2310, 2410].flatMap((at) => copy('c0', at, at + 1, alone));
    expect((await judged(copies, steady, turns, restarts)).anomalies).toEqual([]);
    expect((await judged(copies, work('c1', [2000, 4000]), work('c0', [3000, 5000]))).anomalies).toEqual([]);
  });
});

test.each([
  ['no overlap', []],
  ['an overlap', work('c0', every(100, 2100, 2400))],
])('a late line leaves %s in doubt', async (_, events) => {
  const { of, anomalies } = await judged(handover(), cut(), events, message('late', 'c0', 1490, { ms: 700 }));
  expect([anomalies, of('one-leader')]).toMatchObject([
    [],
    { status: 'inconclusive', reason: expect.stringContaining('700 ms after its own timestamp') },
  ]);
});

test('a line that our own stall held up is not held against the program', async () => {
  const { of } = await judged(handover(), cut(), stall({}, 840, 1489), message('late', 'c0', 1490, { ms: 700 }));
  expect(of('one-leader').status).toBe('held');
});

test("a program's slow yes counts from its call", async () => {
  const slow = { yes: [...every(50, 50, 1400)], answerMs: 0 };
  const last = term('c0', 50, { yes: [1450], answerMs: 900 }).slice(2);
  expect((await judged(handover(slow), last, cut())).anomalies).toEqual([]);
  const asAdapter = handover(slow).filter(({ f }) => f !== 'copy');
  expect((await judged(asAdapter, last, cut())).anomalies).toEqual(['cut-off-leader']);
});

describe('recovers', () => {
  const first = [
    copy('c0', 0),
    copy('c1', 100),
    term('c0', 50, { asked: 0, yes: [100, 900], resign: 1000 }),
    waits('c1', 100),
  ].flat();

  test('a standby breaks nothing while we keep the other copy stopped', async () => {
    expect((await judged(first, endsAt(9000))).anomalies).toEqual([]);
  });

  test('it breaks once every copy has waited for the bound', async () => {
    expect((await judged(first, waits('c0', 2000), copy('c0', 2000), endsAt(9000))).anomalies).toEqual(['no-leader']);
  });

  test('the time that a copy takes to start is no wait', async () => {
    expect((await judged(first, waits('c0', 2000), copy('c0', 2000, 7000), endsAt(9000))).anomalies).toEqual([]);
  });
});

const names = { c0: 'v1.yaml', c1: 'v2.yaml' };

test.each([
  ['an episode', episode('k', 0, 6000, { names })],
  ['a plain scenario', bounds({ recoveryMs: 2000, names })],
])('the story of %s says which version each client ran', async (_, events) => {
  const { violations } = await judged(events, handover({ yes: every(50, 50, 3000), resign: 3010 }));
  const [{ explanation, story, advice }] = violations;
  expect(explanation).toContain('c0 ran v1.yaml, and c1 ran v2.yaml.');
  expect(story.filter(({ text }) => text.startsWith('ran '))).toMatchObject([{ who: 'c0' }, { who: 'c1' }]);
  expect(advice.cause).toContain('The two versions');
});

describe('work without the lead', () => {
  test('is unbounded if our signal stopped it', async () => {
    const signal = message('copy', 'c0', 2450, { state: 'signalled' });
    const { violations } = await judged(handover(), cut(3000), work('c0', every(100, 100, 2400)), signal);
    expect(violations).toMatchObject([{ anomaly: 'work-without-lead', overlap: { bounded: false } }]);
  });

  test('is listed where it is unbounded, if it is anywhere', async () => {
    const played = (key, at, untilMs) => [
      episode(key, at, at + 6000),
      copy('c0', at + 1, at + 2, { key }),
      term('c0', at + 50, { key, yes: [at + 1450], no: at + 1500 }),
      term('c1', at + 2000, { key, asked: at + 100, yes: [at + 5000], resign: at + 5010 }),
      fault('client-cut', 'c0', at + 900, at + 3000),
      work('c0', every(100, at + 100, at + untilMs), { key }),
    ];
    const { violations } = await judged(...played('e1', 0, 2300), ...played('e2', 10_000, 5500));
    expect(violations).toMatchObject([{ key: 'e2', overlap: { bounded: false } }]);
  });

  test('is seen in a version that logs only its work', async () => {
    const { anomalies } = await judged(
      copy('c0', 0),
      copy('c1', 100, 101, { terms: false }),
      term('c0', 50, { yes: every(50, 50, 5000), resign: 5010 }),
      term('c1', 2000, { asked: 100, yes: every(50, 2000, 4500), resign: 4510 }),
      work('c1', every(100, 2000, 4500)),
    );
    expect(anomalies).toContain('work-without-lead');
  });
});
