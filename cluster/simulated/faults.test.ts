import { expect, test } from 'vitest';
import { faultWindows } from '../../checker/history/fault-windows.ts';
import { runWorkload } from '../../runner/testing/runs.ts';
import { cas } from '../../workloads/cas.ts';
import { memory } from './backend.ts';
import { simulate } from './testbed.ts';

/** Runs `work` with one client of a simulated store. */
async function simulating(nodes, options, work) {
  const testbed = simulate(nodes, memory.options.parse(options), 1);
  const { store, link } = await testbed.connect(0, 5000);
  return testbed.time((clock) => work({ store, link, clock, servers: testbed.servers }));
}

test.each([
  [1, 'sound', null, 'old'],
  [3, 'sound', 'new', 'new'],
  [3, 'async-failover', null, 'old'],
])(
  'of %i nodes with store=%s, the leader loses its data: %s is left, or with a copy %s',
  async (nodes, flaw, ...left) => {
    const valueAfter = (loss) =>
      simulating(nodes, { store: flaw }, async ({ store, servers }) => {
        await store.put('k', 'old');
        const restartOnCopy = await servers.copyData('n1');
        await store.put('k', 'new');
        const heal = await (loss === 'empty' ? servers.restartEmpty('n1') : restartOnCopy());
        await heal();
        return store.get('k');
      });
    expect([await valueAfter('empty'), await valueAfter('earlier')]).toEqual(left);
  },
);

test('a consensus cluster loses its data when every node does', () =>
  simulating(3, {}, async ({ store, servers }) => {
    await store.put('k', 'v');
    for (const heal of await Promise.all(servers.nodes.map((node) => servers.restartEmpty(node)))) await heal();
    expect(await store.get('k')).toBeNull();
  }));

test('a node stays cut off until the last of two partitions is healed', () =>
  simulating(3, {}, async ({ servers, clock }) => {
    const routes = [
      ['n3', 'n1'],
      ['n3', 'n2'],
    ];
    const [first, second] = [await servers.block(routes), await servers.block(routes)];
    await first();
    await clock.sleep(1000);
    expect(servers.serves('n3')).toBe(false);
    await second();
    expect(servers.serves('n3')).toBe(true);
  }));

test('a partition that costs the store data has landed, though no client sent anything meanwhile', () =>
  simulating(3, { store: 'async-failover' }, async ({ servers }) => {
    const isolate = (node) =>
      servers.block(servers.nodes.map((other) => [node, other]).filter(([, to]) => to !== node));
    expect([await (await isolate('n3'))(), await (await isolate('n1'))()]).toEqual([false, true]);
  }));

test('a reset fails the open request, or else the next one, and the one after that works', () =>
  simulating(1, {}, async ({ store, link }) => {
    const reset = () => link.apply(() => 'reset')();
    expect(await reset()).toBe(false);
    const open = expect(store.get('k')).rejects.toThrow('connection reset');
    expect(await reset()).toBe(true);
    await open;
    await store.get('k');
    await reset();
    await expect(store.put('k', 'v')).rejects.toThrow('connection reset');
    expect(await store.get('k')).toBeNull();
  }));

test('a sound store stays linearizable under all faults and under overlapping ones, which all land', async () => {
  const nemesis = ['all', 'partition+kill', 'data-loss+pause+latency'];
  const { record, history } = await runWorkload(cas, {
    nemesis,
    clients: 3,
    durationSeconds: 30,
    settings: { think: '60' },
  });
  expect([record.verdict, record.reasons]).toEqual(['pass', []]);
  expect(Object.keys(record.landed)).toEqual(
    expect.arrayContaining(['outage', 'data-loss', 'connection-reset', 'slow-reply']),
  );
  const windows = faultWindows(history.marks);
  expect(windows.filter(({ start }, at) => start.time < windows[at - 1]?.stop.time)).toHaveLength(3);
});

test('under latency, some requests arrive after their clients gave up on them', async () => {
  const { record } = await runWorkload(cas, { nemesis: ['latency'], clients: 2, durationSeconds: 8 });
  expect(record.verdict).toBe('pass');
  expect(record.operations.info).toBeGreaterThan(0);
});
