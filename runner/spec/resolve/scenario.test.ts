import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readSavedHistory } from '../../../results/store/saved-history.ts';
import { scratch } from '../../../testing/cli.ts';
import { runRequest } from '../../testing/runs.ts';

function saved(text) {
  const file = join(scratch(), 'scenario.yaml');
  writeFileSync(file, text);
  return file;
}

const play = async (text, flags = {}) => (await runRequest({ scenario: saved(text), ...flags })).runs[0];

test('faults hit whom and when the file says, however it was saved', async () => {
  const text = [
    '\uFEFFworkload: standby-lock',
    'set: { ttl: 2000 }',
    'faults:',
    '  - { fault: client-crash, on: [c0, c3], after: 1.5ttl, hold: 500ms }',
    '  - { fault: partition, on: n3, after: 1s, hold: 2 s }',
  ].join('\r\n');
  const made = await play(text);
  const marks = (await readSavedHistory(made.dir)).marks.map(({ time, value }) => [time / 1e6, value.description]);
  expect(marks).toEqual([
    [3000, 'clients c0 and c3 crashed'],
    [3500, 'clients c0 and c3 crashed'],
    [4500, 'n3 was cut off from n1 and n2'],
    [6500, 'n3 was cut off from n1 and n2'],
  ]);
  expect(made.record.verdict).toBe('pass');
});

test('a triggered fault hits the client that fired it, before its next step', async () => {
  const made = await play(`
    workload: deploy-failover
    faults: [{ fault: client-crash, when: { f: store, key: t7, value: { state: DEPLOYING } }, hold: 2ttl }]`);
  const { operations } = await readSavedHistory(made.dir);
  const [stored, next] = operations.filter(({ key }) => key === 't7');
  expect([stored.f, next.f]).toEqual(['store', 'restore']);
  expect(operations.find(({ f }) => f === 'down')).toMatchObject({
    key: stored.input.node,
    calledAt: stored.returnedAt,
  });
});

test('a trigger that never fires is inconclusive, and is named', async () => {
  const { record } = await play(
    'workload: cas\nduration: 1s\nfaults: [{ fault: kill, when: { f: juggle }, within: 1s, hold: 1s }]',
  );
  expect(record.verdict).toBe('inconclusive');
  expect(record.reasons[0]).toBe('the trigger of kill never fired: no event matched {"type":"ok","f":"juggle"}');
});

const withFault = (...lines) => ['workload: assignment', 'faults:', ...lines.map((line) => `  ${line}`)].join('\n');

test.each([
  ['', /:1: it must be a map with "workload" and "faults"/],
  ['workload: [', /:1: /],
  ['workload: assignment', /:1: faults: it is missing/],
  ['faults: []\nworkload: asignment', /:2: workload: there is no "asignment"; choose .*assignment/],
  [withFault('- fault: flood', '  hold: 1s'), /:3: fault: there is no fault "flood"; choose partition/],
  [withFault('- fault: kill', '  hold: 5'), /:4: hold: give a time such as 1.5ttl/],
  [withFault('- fault: kill', '  hold: 9999s'), /:4: hold: give at most/],
  [withFault('- fault: kill', '  for: 1s'), /:4: there is no field "for" here/],
  [withFault('- fault: kill', '  hold: 1s', '  on: c0'), /:5: kill cannot strike "c0"; choose leader, n1, n2 or n3/],
  [withFault('- fault: kill', '  hold: 1s', '  on: [n1, n2]'), /:5: kill can strike only 1/],
  [withFault('- { fault: client-cut, hold: 1s, on: c4 }'), /:3: client-cut cannot strike "c4"/],
  [withFault('- { fault: kill+, hold: 1s }'), /:3: fault: "kill\+" lacks a fault/],
  [withFault('- { fault: kill, hold: 1s, overlap: true }'), /:3: overlap: there is no earlier fault/],
  [withFault('- fault: kill', '  hold: 1s', '  after: 1s', '  at: 2s'), /:6: at: it counts from the start of the run/],
  [withFault('- { fault: kill, hold: 1s, data: empty }'), /:3: data: only data-loss takes it/],
  [withFault('- { fault: outage+pause, hold: 1s }'), /:3: the fault outage\+pause does not apply/],
  ['workload: cas\nfaults:\n  - { fault: client-crash, hold: 1s }', /:3: the fault client-crash does not apply/],
  ['workload: discovery\nclients: 2\nfaults: []', /:2: discovery runs with 3 to 8 clients, not 2/],
  [withFault('- { fault: kill, hold: 1s, when: { key: a } }'), /:3: when: give the "f" of an event/],
  [withFault('- { fault: slow-reply, hold: 1s, prompt-replies: -1 }'), /:3: prompt-replies: /],
  [withFault('- { fault: kill, hold: 1s, one-way: true }'), /:3: one-way: only partition takes it/],
  [
    'workload: assignment\nfaults: []\nsteps: [1, 2]',
    /:3: these are not steps that assignment can take with 4 clients/,
  ],
  ['workload: cas\nclients: 1\nfaults: []\nsteps: [[]]', /:4: these are not steps/],
  [
    'workload: cas\nclients: 1\nfaults: []\nsteps:\n- - key: k0\n    restMs: 5\n    kind: jump',
    /:7: these are not steps/,
  ],
  ['workload: contract\nfaults: [{ fault: kill, hold: 1s }]', /:2: the workload contract runs without faults/],
  ['workload: cas\nset:\n  keys: banana\nfaults: []', /:3: keys: /],
  ['workload: cas\nset:\n  kyes: 3\nfaults: []', /:3: kyes means nothing to this run/],
  [withFault('- { fault: kill, hold: 1s, when: { f: store, key: *p } }'), /:3: YAML takes \*p for an alias/],
  ['workload: cas\nclients: 200\nduration: 1s\nfaults: [{ fault: kill, hold: 3600s }]', /or a scenario of at most/],
])('%j is refused', async (text, message) => {
  await expect(play(text)).rejects.toThrow(message);
});

test('a --set wins over the same key in the scenario', async () => {
  const made = await play('{ workload: cas, duration: 1s, set: { keys: 1 }, faults: [] }', { settings: { keys: 2 } });
  const { operations } = await readSavedHistory(made.dir);
  expect(new Set(operations.map(({ key }) => key).filter((key) => /^k\d+$/.test(key))).size).toBe(2);
});

test('a wrong --set is blamed on the flag, even if the scenario has that key', async () => {
  const played = play('workload: cas\nset: { keys: 2 }\nfaults: []', { settings: { keys: 'banana' } });
  await expect(played).rejects.toThrow(/^invalid --set keys=banana/);
});

test('a fault that did not land is named, although another of its kind did', async () => {
  const faults = '[{ fault: lost-reply, hold: 1s }, { fault: lost-reply, after: 1s, hold: 0ms }]';
  const { record } = await play(`workload: cas\nclients: 2\nfaults: ${faults}`);
  expect(record.remarks).toEqual(['Some faults of the scenario did not land: lost-reply at 2.0 s.']);
});

test('flags that contradict a scenario are refused', async () => {
  await expect(play(withFault('[]'), { nemesis: ['kill'] })).rejects.toThrow('leave out --nemesis');
  await expect(play(withFault('[]'), { workload: 'cas' })).rejects.toThrow(':1: the scenario is for assignment');
});

test.each([
  { workload: 'cas', clients: 2, nemesis: ['all', 'partition+kill+pause'], durationSeconds: 3 },
  { workload: 'election', clients: 2, nemesis: ['slow-reply+client-pause', 'clock-jump', 'kill'], durationSeconds: 4 },
  { workload: 'deploy-failover' },
  { workload: 'cas', clients: 3, settings: { store: 'cached-reads' }, nemesis: ['client-cut'], durationSeconds: 2 },
])('the plan of %j, drawn or shrunk, runs as a scenario and has the same history', async (request) => {
  const [first] = (await runRequest(request)).runs;
  const read = ({ dir }, file) => readFileSync(join(dir, file), 'utf8');
  const plan = JSON.parse(read(first, 'plan.json'));
  expect(plan.shrunkFrom !== undefined).toBe(request.settings !== undefined);
  const { dir, record } = await play(read(first, 'plan.json'), { settings: request.settings });
  const unshrunk = { dir: record.shrunkFrom ? join(dir, 'original') : dir };
  expect(read(unshrunk, 'history.jsonl') === read(first, 'history.jsonl')).toBe(true);
});
