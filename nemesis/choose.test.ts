import { expect, test } from 'vitest';
import { askedFor, canShareServers, chooseFaults, unaffectedIn, whyMisaimed } from './choose.ts';

const electors = { lacks: { 'shut-down': 'no protocol', drift: 'no protocol' } };
const lacks = { ...electors.lacks, crash: 'no process', 'move-clock': 'no clock' };
const three = { nodes: ['n1', 'n2', 'n3'], clients: 4, lacks };
const one = { ...three, nodes: ['n1'] };
const inGo = { ...three, lacks: { ...lacks, 'server-clocks': 'it is written in Go' } };
const ofClients = ['client-pause', 'client-cut', 'lost-reply', 'slow-reply', 'latency', 'connection-reset'];

test('every fault of links and clients is a default wherever it applies', () => {
  expect(chooseFaults(undefined, three)).toEqual(['partition', 'pause', 'kill', ...ofClients]);
  expect(chooseFaults(undefined, { ...one, ...electors })).toEqual([
    'pause',
    'kill',
    ...ofClients,
    'client-crash',
    'clock-jump',
  ]);
});

test('"all" is what applies and what the store claims to survive', () => {
  const beyondClients = (facts) => chooseFaults(['all'], facts).filter((name) => !ofClients.includes(name));
  expect(chooseFaults(['all'], { ...three, survives: [] })).toEqual(ofClients);
  expect(beyondClients(three)).toEqual(['partition', 'pause', 'kill', 'outage']);
  expect(beyondClients({ ...one, survives: ['partition', 'data-loss', 'clock-jump'] })).toEqual([
    'data-loss',
    'clock-jump',
  ]);
  expect(beyondClients({ ...three, ...electors, survives: [] })).toEqual(['client-crash', 'clock-jump']);
});

test.each([
  [[], {}, 'nodes'],
  [['all'], {}, 'nodes'],
  [['clock-jump:clients'], {}, 'nodes'],
  [['clock-jump:clients'], { survives: ['clock-jump'] }, 'nodes'],
  [['kill+clock-jump'], {}, undefined],
  [[], { survives: ['clock-jump'] }, undefined],
  [['clock-jump'], { lacks: { 'server-clocks': 'in Go' } }, 'nodes'],
  [['clock-jump'], { lacks }, 'clients'],
])('under %j with %j, clock-jump leaves alone: %s', (named, facts, side) => {
  expect(unaffectedIn(named, { ...three, ...electors, ...facts })['clock-jump']).toBe(side);
});

test('the faults of a run can be asked for again', () => {
  const facts = { ...three, ...electors };
  const [faults, unaffected] = [chooseFaults(undefined, facts), unaffectedIn([], facts)];
  const again = askedFor(faults, unaffected);
  expect([chooseFaults(again, facts), unaffectedIn(again, facts)]).toEqual([faults, unaffected]);
});

test('names can be mixed with "all", spaced and repeated', () => {
  const chosen = chooseFaults(['kill + client-cut', 'all', 'data-loss', 'kill+client-cut'], three);
  expect([chosen[0], chosen.at(-1)]).toEqual(['kill+client-cut', 'data-loss']);
});

test('a workload adds the fault that it is about, unless there are none', () => {
  const facts = { ...three, ...electors, needs: 'client-crash' };
  expect([chooseFaults(['kill'], facts), chooseFaults([], facts)]).toEqual([['kill', 'client-crash'], []]);
});

test.each([
  ['kill+flood', three, 'there is no fault "flood"; choose partition, pause'],
  ['kill+', three, '"kill+" lacks a fault beside its +'],
  ['all+kill', three, '"all" cannot be part of a+b'],
  ['kill+partition', one, 'the fault partition does not apply: one node has no network to cut'],
  ['kill+pause', one, 'each of these faults needs a node of its own'],
  ['outage+data-loss', three, 'outage leaves no server running'],
  ['client-pause+client-crash', { ...three, ...electors, clients: 1 }, 'needs the process of half of the clients'],
  [
    'data-loss',
    { ...three, cannotApply: { 'data-loss': 'it refuses to rejoin' } },
    'does not apply: it refuses to rejoin',
  ],
  ['clock-jump', inGo, 'it is written in Go'],
  [Array(16).fill('latency').join('+'), three, 'more than 15 faults'],
  ['clock-drift', { ...three, ...electors }, 'does not apply: no protocol'],
  ['latency', { nodes: [], clients: 4, lacks: { link: 'add --backend' } }, 'does not apply: add --backend'],
])('%s is refused with its reason', (name, facts, message) => {
  expect(() => chooseFaults([name], facts)).toThrow(message);
});

test.each([
  ['kill+client-cut', ['n1', 'c0', 'c3'], undefined],
  ['kill+client-cut', ['n1', 'n2'], 'kill can strike only 1 at a time here'],
  [
    'kill+pause',
    ['n1'],
    'two faults cannot share the process of n1; give each an entry of its own, with "overlap: true"',
  ],
  ['outage', ['n1'], 'outage strikes every server, so leave the nodes out of "on"'],
  ['clock-jump', ['n1'], 'clock-jump cannot strike n1: it is written in Go'],
])('%s on %j: %s', (fault, on, problem) => {
  expect(whyMisaimed({ fault, on }, inGo)).toBe(problem);
});

test('runs cannot share servers under faults of both servers and clients', () => {
  const runs = [['kill+pause'], ['client-cut'], ['kill+client-cut'], ['clock-jump']];
  expect(runs.map(canShareServers)).toEqual([true, true, false, false]);
});
