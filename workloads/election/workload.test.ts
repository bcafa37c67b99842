import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { drawElection } from '../../checker/guarantees/election/terms/drawing.ts';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { recordsOf, summary } from '../../protocols/testing/seeds.ts';
import { runWorkload } from '../../runner/testing/runs.ts';
import { scratch } from '../../testing/cli.ts';
import { flaws } from './testing/flawed-elector.ts';
import { election } from './workload.ts';

const adapter = fileURLToPath(new URL('testing/flawed-elector.ts', import.meta.url));
const request = { backend: 'memory', workload: 'election' };

async function anomaliesOf(overrides) {
  const found = new Set();
  for await (const { violations } of recordsOf({ ...request, ...overrides })) {
    for (const { guarantee, anomaly } of violations) found.add(`${guarantee}/${anomaly}`);
  }
  return [...found];
}

describe('a sound elector', () => {
  test.each([
    ['ours', {}],
    [
      'ours, with stable names and no resign after a loss',
      { settings: { identity: 'stable', 'resign-after-loss': 'off' } },
    ],
    ['the one that the flaws are planted in', { adapter }],
  ])('passes and tests every guarantee: %s', async (_, overrides) => {
    const { troubles, held } = await summary({ ...request, durationSeconds: 12, ...overrides });
    expect(troubles).toEqual([]);
    expect(held).toEqual(new Set(election.judge.guarantees));
  });

  test('passes with two clients and one key', async () => {
    const { troubles } = await summary({ ...request, clients: 2, durationSeconds: 12, settings: { keys: '1' } });
    expect(troubles).toEqual([]);
  });

  test('fails on a store that forgets in a failover', async () => {
    const overrides = { nemesis: ['partition'], settings: { store: 'async-failover' }, durationSeconds: 10, runs: 2 };
    expect(await anomaliesOf(overrides)).toContain('one-leader/after-failover');
  });
});

test.each(Object.entries(flaws))('the flaw %s is caught as %j', async (flaw, [guarantee, anomaly, fault]) => {
  const found = await anomaliesOf({
    adapter,
    settings: { flaw, keys: flaw === 'deaf-after-error' ? '1' : '3' },
    nemesis: fault === 'none' ? [] : [fault],
    durationSeconds: fault === 'lost-reply' ? 5 : 9,
  });
  expect(found).toContain(`${guarantee}/${anomaly}`);
  const overlaps = found.filter((one) => one.startsWith('one-leader'));
  // One blind release leads to the next, so some of them strike a leader that happens to be cut off.
  if (guarantee === 'one-leader' && flaw !== 'blind-release') expect(overlaps).toEqual([`${guarantee}/${anomaly}`]);
});

test('a run ends early once most clients have waited in vain for twice the bound', async () => {
  const overrides = { adapter, settings: { flaw: 'never-expires' }, durationSeconds: 300, runs: 3 };
  for await (const { violations, elapsedSeconds } of recordsOf({ ...request, ...overrides })) {
    expect(violations).toContainEqual(expect.objectContaining({ anomaly: 'no-leader' }));
    expect(elapsedSeconds).toBeLessThan(60);
  }
});

test('a run has what the bugs of real locks need', async () => {
  const { history } = await runWorkload(election, { durationSeconds: 24, nemesis: ['client-cut', 'slow-reply'] });
  const { operations, marks } = history;
  const terms = drawElection(history).keys.flatMap((key) => key.terms);
  const lengths = terms.map(({ wonAt, endedAt }) => (endedAt - wonAt) / 1e6);
  expect(Math.min(...lengths)).toBeLessThan(200);
  expect(Math.max(...lengths)).toBeGreaterThan(2000);
  expect(operations.some(({ f }) => f === 'cancel')).toBe(true);

  const queuedAt = (time) => terms.filter(({ askedAt, wonAt }) => askedAt < time && time < wonAt).length;
  expect(Math.max(...terms.map(({ wonAt }) => queuedAt(wonAt)))).toBeGreaterThanOrEqual(3);

  const [lateReplies, cut, ...others] = faultWindows(marks);
  expect([lateReplies.name, cut.name, cut.targets]).toEqual(['slow-reply', 'client-cut', lateReplies.targets]);
  const aimedAt = [lateReplies, ...others].map(({ start, targets }) =>
    operations.findLast((one) => one.call < start.index && one.input?.client === targets[0]),
  );
  const roles = new Set(aimedAt.map(({ input }) => input.role));
  expect(roles).toEqual(new Set(['leader', 'waiter', 'campaigner', 'resigner']));
  for (const { input, calledAt } of aimedAt.filter(({ f }) => f === 'wait')) {
    const campaign = operations.find((one) => one.f === 'campaign' && one.input.owner === input.owner);
    expect(calledAt - campaign.calledAt).toBeGreaterThan(100e6);
  }

  const finalWinners = terms.filter(({ wonAt }) => wonAt >= 24e9).map(({ holder }) => holder);
  expect(finalWinners.toSorted((a, b) => a.localeCompare(b))).toEqual(['c0', 'c1', 'c2', 'c3', 'c4']);
});

/** An elector on the leases of the store. It trusts a renewal from when its request was sent, or from the reply. */
const onLeases =
  (countsFrom, mostRenewals = Infinity) =>
  ({ store, clock }) => {
    let term;
    async function renew(mine, key, owner, ttlMs) {
      for (let left = mostRenewals; left > 0 && term === mine && clock.now() < mine.until; left--) {
        const sentAt = clock.now();
        const renewed = await store.heartbeat(key, owner, ttlMs).catch(() => false);
        if (renewed && clock.now() < mine.until)
          mine.until = (countsFrom === 'reply' ? clock.now() : sentAt) + 0.9 * ttlMs;
        await clock.sleep(ttlMs / 4);
      }
    }
    return {
      async campaign(key, owner, ttlMs) {
        const until = clock.now() + 0.9 * ttlMs;
        if (!(await store.acquire(key, owner, ttlMs))) return null;
        void renew((term = { until }), key, owner, ttlMs);
        return {};
      },
      leads: () => clock.now() < term.until,
      resign: (key, owner) => ((term = undefined), store.release(key, owner).catch(() => {})),
    };
  };

test("a leader that counts its TTL from a renewal's reply is caught, and one that counts from its request is not", async () => {
  const overrides = { nemesis: ['client-cut', 'slow-reply'], durationSeconds: 10 };
  expect(await anomaliesOf({ ...overrides, adapter: onLeases('reply') })).toContain('one-leader/cut-off-leader');
  expect(await anomaliesOf({ ...overrides, adapter: onLeases('request') })).toEqual([]);
});

/** A lock whose record says when it expires by its holder's wall clock. */
function onTimestamps({ store, clock }) {
  let term;
  async function write(key, text, owner, ttlMs) {
    const [until, next] = [clock.now() + 0.9 * ttlMs, `${clock.wallTime() + ttlMs} ${owner}`];
    return (await store.tryAcquire(key, text, next)) && { until, text: next };
  }
  async function renew(mine, key, owner, ttlMs) {
    while ((await clock.sleep(ttlMs / 4), term === mine && clock.now() < mine.until)) {
      Object.assign(mine, await write(key, mine.text, owner, ttlMs).catch(() => false));
    }
  }
  return {
    async campaign(key, owner, ttlMs) {
      const text = await store.get(key);
      term = !(Number.parseFloat(text) > clock.wallTime()) && (await write(key, text, owner, ttlMs));
      if (term) void renew(term, key, owner, ttlMs);
      return term ? {} : null;
    },
    leads: () => clock.now() < term.until,
    resign: async () => void (term = undefined),
  };
}

test("the default faults catch a lock that compares one client's wall clock with another's", async () => {
  const overrides = { adapter: onTimestamps, clients: 3, durationSeconds: 1 };
  expect(await anomaliesOf(overrides)).toContainEqual(expect.stringMatching(/^one-leader/));
  expect(await anomaliesOf({ ...overrides, nemesis: ['client-cut', 'latency'] })).toEqual([]);
});

test('without faults the terms grow, and show a lock that stops renewing after ten TTLs', async () => {
  const overrides = { nemesis: [], durationSeconds: 10, runs: 1, settings: { 'ttl-ms': '200' } };
  expect(await anomaliesOf({ ...overrides, adapter: onLeases('request', 40) })).toEqual(['keeps-lead/lost-lead']);
  expect(await anomaliesOf({ ...overrides, adapter: onLeases('request') })).toEqual([]);
});

test('a growing term ends when the time of the run is up', async () => {
  const { history } = await runWorkload(election, { durationSeconds: 23, nemesis: [] });
  const growing = drawElection(history).keys[0].terms.find(({ wonAt }) => wonAt >= 18e9);
  expect(growing.endedAt / 1e9).toBeCloseTo(23, 1);
});

test('a run as long as the default on real servers cuts off a client that resigns, and delays its replies', async () => {
  const { history } = await runWorkload(election, { durationSeconds: 50 });
  const resigns = history.operations.filter(({ f, input }) => f === 'resign' && input.role === 'resigner');
  const aimed = faultWindows(history.marks).filter(({ start }) =>
    resigns.some(({ calledAt }) => calledAt === start.time),
  );
  expect(aimed.map(({ name }) => name)).toEqual(['client-cut', 'slow-reply']);
});

test.each([
  [
    'a fault of the link of a client that is stopped',
    { nemesis: ['client-crash+client-cut', 'client-pause+slow-reply'] },
  ],
  ['the shortest TTL', { nemesis: [], settings: { 'ttl-ms': '100' } }],
])('our elector passes at the first attempt with %s', async (_, overrides) => {
  for await (const { verdict, attempt } of recordsOf({ ...request, durationSeconds: 10, runs: 2, ...overrides })) {
    expect([verdict, attempt]).toEqual(['pass', undefined]);
  }
});

test.for([
  ['10ms', 'c0 is not excused', 0],
  ['0.5ttl', 'c0 is not excused', 0],
  ['0.8ttl', 'c0 is excused', 1],
])('with a pause of %s and renewals four times a TTL, %s, and a later cut still shows', async ([hold, , excuses]) => {
  const scenario = join(scratch(), 'pause.yaml');
  writeFileSync(
    scenario,
    `workload: election
clients: 2
duration: 9ttl
set: { keys: 1, flaw: waits-for-refusal }
faults:
  - { fault: client-pause, on: c0, after: 3ttl, when: { f: leads, value: { client: c0, role: leader } }, hold: ${hold} }
  - { fault: client-cut, on: c0, after: 0ms, hold: 2ttl }`,
  );
  const { record, history } = await runWorkload(election, { backend: 'memory', scenario, adapter });
  const [{ terms }] = drawElection(history).keys;
  expect(terms.flatMap(({ excused }) => excused)).toHaveLength(excuses);
  expect(record.violations.map(({ anomaly }) => anomaly)).toContain('cut-off-leader');
});
