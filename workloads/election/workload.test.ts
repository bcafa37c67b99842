// What each flag and setting does to a run of episodes.
import { describe, expect, test } from 'vitest';
import { runWorkload } from '../../runner/testing/runs.ts';
import { electionScenario, pastTheLease } from '../../testing/scenario.ts';
import { LeaseLock } from './testing/lease-lock.ts';
import adapter from './testing/locks.ts';
import { election } from './workload.ts';

/** Runs a lock in the simulation. `tried` are the episodes that count, other than those that learn. */
async function run({ lock = 'plain', set, ...overrides }) {
  const request = { backend: 'memory', adapter, settings: { lock, ...set }, ...overrides };
  const { record, history } = await runWorkload(election, request);
  const calls = (f) => history.operations.filter((operation) => operation.f === f);
  const episodes = calls('episode').map(({ key, input }) => ({ key, ...input }));
  return {
    ...record,
    history,
    calls,
    tried: episodes.filter(({ purpose }) => purpose === 'try'),
    kinds: record.violations.map(({ guarantee, anomaly }) => `${guarantee}/${anomaly}`),
  };
}

const faultsOf = ({ tried }) => new Set(tried.map(({ faults }) => faults.join('+') || 'none'));
const nameOf = ({ faults, place, variant }) => `${faults.join('+')} ${place.phase} ${place.number} ${variant}`;
const cutLeader = () => electionScenario({ faults: [pastTheLease('client-cut')] });

describe('--nemesis', () => {
  test('tries only its faults, in every phase, besides the episodes without one', async () => {
    const result = await run({ nemesis: ['latency'] });
    expect(result).toMatchObject({ verdict: 'pass', episodes: { run: result.episodes.planned } });
    expect(faultsOf(result)).toEqual(new Set(['none', 'latency']));
    const phases = result.tried.filter(({ faults }) => faults.length > 0).map(({ place }) => place.phase);
    expect(new Set(phases)).toEqual(new Set(['campaigning', 'waiting', 'taking-over', 'leading', 'resigning']));
  });

  test('a+b tries that pair, and neither fault alone', async () => {
    const result = await run({ lock: 'retries-without-deadline', nemesis: ['connection-reset+client-cut'] });
    expect(faultsOf(result)).toEqual(new Set(['none', 'connection-reset+client-cut']));
    expect(result.kinds).toContain('one-leader/cut-off-leader');
  });

  test('a fault of servers shows a store that forgets in a failover', async () => {
    const result = await run({ nemesis: ['partition'], durationSeconds: 1, set: { store: 'async-failover' } });
    expect(result.kinds).toContain('one-leader/after-failover');
  });
});

describe('--duration', () => {
  test('the smallest budget still has an episode of each fault, passes, and says how many it left out', async () => {
    const nemesis = ['client-cut', 'client-pause', 'lost-reply'];
    const result = await run({ nemesis, durationSeconds: 1 });
    const { planned, run: ran } = result.episodes;
    expect(result.verdict).toBe('pass');
    expect(faultsOf(result)).toEqual(new Set(nemesis));
    expect(result.remarks.join()).toMatch(new RegExp(`\\b${planned - ran}\\b.* left out|left out ${planned - ran}\\b`));
  });

  test('without faults, the long term uses it up', async () => {
    const { verdict, calls } = await run({ nemesis: [], durationSeconds: 25 });
    const [lastYes] = calls('leads').slice(-1);
    expect(verdict).toBe('pass');
    expect(lastYes.calledAt / 1e9).toBeGreaterThan(23);
    expect(lastYes.calledAt / 1e9).toBeLessThan(27);
  });
});

test.for([2, 5])('--clients %i is the size of each episode', async (clients) => {
  const { verdict, tried } = await run({ clients, nemesis: ['client-cut'], durationSeconds: 1 });
  expect(verdict).toBe('pass');
  expect(new Set(tried.map((episode) => episode.clients.length))).toEqual(new Set([clients]));
});

test('--seed varies the order, and gives the same history each time', async () => {
  const runs = [];
  for (const seed of [1, 1, 2]) runs.push(await run({ nemesis: [], seed }));
  const [first, again, other] = runs;
  expect(again.history.operations).toEqual(first.history.operations);
  expect(other.tried.map(nameOf)).not.toEqual(first.tried.map(nameOf));
  expect(other.tried.map(nameOf).sort()).toEqual(first.tried.map(nameOf).sort());
});

test('--shard gives each fault and phase to exactly one machine', async () => {
  async function sharesOf(shard?) {
    const { tried } = await run({ nemesis: ['latency'], shard });
    return [...new Set(tried.map(({ faults, place }) => `${faults.join()} ${place.phase}`))];
  }
  const [whole, first, second] = [
    await sharesOf(),
    await sharesOf({ index: 1, count: 2 }),
    await sharesOf({ index: 2, count: 2 }),
  ];
  const byText = (a, b) => a.localeCompare(b);
  expect([...first, ...second].sort(byText)).toEqual(whole.sort(byText));
  expect(Math.min(first.length, second.length)).toBeGreaterThan(0);
});

describe('--set', () => {
  test.for([1, 2])('keys=%i is the most episodes at a time', async (keys) => {
    const { history } = await run({ nemesis: [], set: { keys } });
    let [open, most] = [0, 0];
    for (const { f } of history.operations) {
      open += Number(f === 'episode') - Number(f === 'episode-end');
      most = Math.max(most, open);
    }
    expect(most).toBe(keys);
  });

  test('crashes try both identities, unless one is given', async () => {
    const kindsWith = async (set) => (await run({ lock: 'adopts-own-record', nemesis: ['client-crash'], set })).kinds;
    expect(await kindsWith({})).toContain('rising-tokens/shared-token');
    expect(await kindsWith({ identity: 'fresh' })).toEqual([]);
  });

  test('identity=stable keeps one owner for each client', async () => {
    const { verdict, calls } = await run({ scenario: cutLeader(), set: { identity: 'stable' } });
    expect(verdict).toBe('pass');
    expect(calls('campaign').filter(({ input }) => input.owner !== input.client)).toEqual([]);
  });

  test('resign-after-loss=off spares the successor a blind release', async () => {
    const kindsWith = async (set) => (await run({ lock: 'blind-release', scenario: cutLeader(), set })).kinds;
    expect(await kindsWith({})).toContain('one-leader/two-leaders');
    expect(await kindsWith({ 'resign-after-loss': 'off' })).toEqual([]);
  });

  test('with work-ms, a lock that never renews passes, and tests one-leader', async () => {
    const result = await run({
      lock: 'never-renews',
      nemesis: ['client-cut'],
      durationSeconds: 1,
      set: { 'work-ms': 300 },
    });
    expect(result.verdict).toBe('pass');
    expect(result.guarantees).toContainEqual({ name: 'one-leader', status: 'held' });
  });

  test.each([
    [0.95, 'violation'],
    [0.6, 'pass'],
  ])(
    'with work-ms, a lock that takes a grant after %s TTLs must have time left for the work',
    async (late, verdict) => {
      class Lock extends LeaseLock {
        accepts(term) {
          return this.since(term.confirmedAt) < late;
        }
        async keep() {}
      }
      const withoutLeads = (context) => {
        const lock = new Lock(context);
        return { campaign: (...args) => lock.campaign(...args), resign: () => lock.resign() };
      };
      const result = await run({ adapter: withoutLeads, nemesis: ['slow-reply'], set: { 'work-ms': 300 } });
      expect(result.verdict).toBe(verdict);
    },
  );

  test('ttl-ms may be as short as 100', async () => {
    expect(await run({ nemesis: [], set: { 'ttl-ms': 100 } })).toMatchObject({ verdict: 'pass' });
  });
});

describe('--scenario', () => {
  test("runs one episode, with a fault at a phase's n-th request", async () => {
    const { tried, kinds } = await run({ lock: 'waits-for-refusal', scenario: cutLeader() });
    expect(tried).toMatchObject([{ faults: ['client-cut'], place: { phase: 'leading', number: 1 } }]);
    expect(kinds).toContain('one-leader/cut-off-leader');
  });

  test.for([
    ['1lease', []],
    ['20lease', ['recovers/no-leader']],
  ])('a crash at the age of %s finds %j in a lease that creeps up', async ([age, expected]) => {
    const faults = [{ fault: 'client-crash', when: { phase: 'leading', age }, within: '30lease', hold: '0.1lease' }];
    const { kinds, faults: landed } = await run({ lock: 'lease-creeps-up', scenario: electionScenario({ faults }) });
    expect([kinds, landed]).toEqual([expected, 1]);
  });

  test.for([
    ['leads', 'leader'],
    ['wait', 'waiter'],
    ['campaign', 'campaigner'],
    ['resign', 'resigner'],
  ])('a plain one can aim at the %s of a %s', async ([f, role]) => {
    const faults = [
      { fault: 'client-cut', when: { type: 'invoke', f, value: { role } }, within: '10lease', hold: '2lease' },
    ];
    const result = await run({ scenario: electionScenario({ faults, set: { keys: 1 } }) });
    expect(result).toMatchObject({ verdict: 'pass', faults: 1, tried: [] });
  });
});

test('a scenario whose episode never ran is no pass, although each of its faults landed', async () => {
  const cut = (phase, message) => ({ fault: 'client-cut', on: ['c0'], hold: '0.2lease', when: { phase, message } });
  const scenario = electionScenario({
    faults: [cut('leading', 1), { ...cut('resigning', 40), within: '2lease' }],
    steps: { episodes: [{ phase: 'leading', faults: 1 }, { phase: 'resigning' }] },
  });
  const { verdict, errors } = await run({ scenario });
  expect([verdict, errors]).toEqual([
    'inconclusive',
    [expect.stringContaining('did not run, since a fault never landed')],
  ]);
});
