import { expect, test } from 'vitest';
import { loadRequest, requestFor, runRequest, unobserved } from '../../testing/runs.ts';
import { soundElector } from '../../../workloads/election/elector.ts';
import { resolve } from './resolve.ts';

const resolved = (overrides, observer) => resolve(requestFor(overrides), observer);
const adapter = ({ store, clock }) => soundElector(store, clock);

test('a spec is plain data, and the suite has election with a run for each fault', async () => {
  const spec = await resolved({ nemesis: ['client-crash', 'kill'] });
  expect(JSON.parse(JSON.stringify(spec))).toEqual(spec);
  expect(spec.workloads.map(({ name, faults }) => [name, ...faults].join(' '))).toEqual([
    'contract',
    'cas',
    'ownership',
    'watch',
    'election',
    'cas kill',
    'ownership kill',
    'watch kill',
    'election kill',
    'election client-crash',
  ]);
});

test('a suite that has too few clients for an election says so, and refuses an elector', async () => {
  const notes = [];
  const spec = await resolved({ clients: 1 }, { ...unobserved, note: (text) => notes.push(text) });
  expect(spec.workloads.map(({ name }) => name)).not.toContain('election');
  expect(notes).toEqual([expect.stringContaining('leaves out election')]);
  await expect(runRequest({ backend: 'memory', adapter, clients: 1 })).rejects.toThrow('2 to 100 clients');
});

test('failover-ms and ttl-ms set the bound by which recovery is judged', async () => {
  const settings = { 'failover-ms': 4321, 'ttl-ms': 500 };
  let marks;
  const finished = ({ history }) => ({ marks } = history);
  await runRequest(
    { workload: 'ownership', nemesis: ['kill'], durationSeconds: 2, clients: 3, settings },
    { finished },
  );
  expect(marks.at(-1).value.recoveryMs).toBe(4821);
});

test('takeover-ms reaches an election', async () => {
  const spec = await resolved({ workload: 'election', settings: { 'takeover-ms': 4000 } });
  expect(spec.workloads[0].timing.takeoverMs).toBe(4000);
});

test.for([
  { setting: 'takeover-ms', workload: 'ownership' },
  { setting: 'startup-ms', workload: 'election' },
  { setting: 'ttl-ms', workload: 'assignment' },
  { setting: 'ttl', backend: 'memory', adapter, workload: 'election' },
  { setting: 'think', backend: 'memory', adapter, workload: 'election' },
  // Only once the adapter has started is it known that cas will not run.
  { setting: 'think', backend: 'memory', adapter },
])('$setting is refused where it would have no effect', async ({ setting, ...request }) => {
  await expect(runRequest({ ...request, settings: { [setting]: 500 } })).rejects.toThrow(`--set ${setting} `);
});

test('tokens is refused where no lease is taken', async () => {
  const settings = { tokens: 'off' };
  await expect(resolved({ workload: 'election', settings })).rejects.toThrow('tokens means nothing to this run');
  expect((await resolved({ settings })).store.options.tokens).toBe('off');
});

test('an adapter gets any other key, and a run without one refuses it', async () => {
  const request = { backend: 'memory', workload: 'election', settings: { mine: 'x' } };
  expect((await loadRequest({ ...request, adapter })).spec.clients[0].settings).toEqual({ mine: 'x' });
  await expect(resolved(request)).rejects.toThrow('mine means nothing to this run');
});

test('the suite gives clock-jump:clients to the workloads whose clients have a wall clock', async () => {
  const { workloads } = await resolved({ nemesis: ['clock-jump:clients'] });
  const struck = workloads.filter(({ faults }) => faults.length > 0);
  expect(struck).toMatchObject([{ name: 'election', faults: ['clock-jump'], unaffected: { 'clock-jump': 'nodes' } }]);
});
