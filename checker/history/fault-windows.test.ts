import { expect, test } from 'vitest';
import { faultFreeSince, faultWindows } from './fault-windows.ts';

/** Each mark is `[f, value]`, and its index and time are its place in the list. */
const windowsOf = (marks) => faultWindows(marks.map(([f, value = null], at) => ({ index: at, time: at, f, value })));
const outline = (windows) => windows.map(({ description, start, stop }) => [description, start.index, stop?.index]);

test('overlapping faults of one kind are paired by their ids', () => {
  const [first, second] = ['n1', 'n2'].map((node, id) => ({ id, fault: 'kill', description: node, targets: [node] }));
  const windows = windowsOf([
    ['start', first],
    ['start', second],
    ['stop', { ...second, landed: true, recoveryMs: 5 }],
  ]);
  expect(outline(windows)).toEqual([
    ['n1', 0, undefined],
    ['n2', 1, 2],
  ]);
  expect(windows[1]).toMatchObject({ name: 'kill', targets: ['n2'], landed: true, recoveryMs: 5 });
  expect(faultFreeSince(windows)).toBe(Infinity);
});

test('marks without ids are paired by the name of the fault', () => {
  const [kill, pause] = ['kill', 'pause'].map((fault) => ({ fault, description: fault }));
  const windows = windowsOf([
    ['start', kill],
    ['start', pause],
    ['stop', pause],
    ['stop', kill],
  ]);
  expect(outline(windows)).toEqual([
    ['kill', 0, 3],
    ['pause', 1, 2],
  ]);
  expect(faultFreeSince(windows)).toBe(3);
  expect(faultFreeSince([])).toBe(-Infinity);
});

const grudge = { n1: ['n2', 'n3'], n2: ['n1'], n3: ['n1'] };

// prettier-ignore
test.for([
  ['kill and start', [['kill', 'one'], ['kill', { n1: 'killed' }], ['start', 'all'], ['start', { n1: 'started', n2: 'already-running' }]],
    [['n1 was killed', 0, 3]]],
  ['a start of other nodes', [['kill', ['n1', 'n2']], ['start', ['n1']], ['pause', ['n3']], ['start', ['n2']]],
    [['n1 and n2 were killed', 0, 3], ['n3 was paused', 2, undefined]]],
  ['the final healing of faults that never happened', [['resume', 'all'], ['resume', { n1: '' }], ['start', 'all'], ['start', { n1: 'started' }], ['stop-partition'], ['stop-partition', 'network-healed']],
    []],
  ['a pause across a kill', [['pause', 'one'], ['pause', { n2: '' }], ['kill', 'one'], ['kill', { n1: '' }], ['resume', 'all'], ['resume', { n1: '', n2: '' }]],
    [['n2 was paused', 0, 5], ['n1 was killed', 2, undefined]]],
  ['one kind of process', [['kill-master', ['n1']], ['start-master', ['n1']], ['stop-master', ['n2']], ['start-master', ['n2']]],
    [['master on n1 was killed', 0, 1], ['master on n2 was killed', 2, 3]]],
  ['a partition', [['start-partition', 'one'], ['start-partition', ['isolated', grudge]], ['stop-partition'], ['stop-partition', 'network-healed']],
    [['n1 was cut off from n2 and n3', 0, 3]]],
  ['a partition in an old log', [['start'], ['start', 'Cut off {:n2 #{:n1}, :n1 #{:n3 :n2}, :n3 #{:n1}}'], ['stop'], ['stop', 'fully connected']],
    [['n1 was cut off from n2 and n3', 0, 3]]],
  ['a bridge', [['start', ['isolated', { n1: ['n3'], n2: [], n3: ['n1'] }]]], [['n1 was cut off from n3', 0, undefined]]],
  ['a one-way partition', [['start', ['isolated', { n1: ['n2', 'n3'] }]]], [['n1 could not hear n2 and n3', 0, undefined]]],
  ['a start that pauses', [['start'], ['start', { n1: ['paused', 'etcd'] }], ['stop'], ['stop', { n1: ['resumed', 'etcd'] }]],
    [['n1 was paused', 0, 3]]],
  ['clocks', [['check-clock-offsets'], ['bump-clock', { n1: -4000 }], ['strobe-clock', { n2: { delta: 4 } }], ['reset-clock', ['n2']], ['check-clock-offsets'], ['reset-clock', ['n1']]],
    [['the clock of n1 jumped 4 s back', 1, 5], ['the clock of n2 was flipped back and forth', 2, 2]]],
  ['an action that is not known', [['grow'], ['grow', 'n4']], [['the grow began (n4)', 0, 1]]],
])("Jepsen's marks: %s", ([, marks, expected]) => {
  expect(outline(windowsOf(marks))).toEqual(expected);
});

test.for([
  [{ fault: 'kill', effect: 'pause', targets: ['c1'] }, 'pause', undefined],
  [{ fault: 'client-shutdown', targets: ['c1'] }, 'crash', undefined],
  [{ fault: 'latency', targets: ['c1'] }, 'link', undefined],
  [{ fault: 'clock-jump', targets: ['c1'] }, 'clock', undefined],
  [{ fault: 'clock-jump', targets: ['n1', 'c1'] }, 'servers', 'clock'],
  [{ fault: 'kill', targets: ['n1'] }, 'servers', 'crash'],
  [{ fault: 'constructor', effect: 'other' }, 'servers', 'link'],
])('the effect of %j', ([value, effect, onClients]) => {
  const [window] = windowsOf([['start', value]]);
  expect([window.effect, window.effectOnClients]).toEqual([effect, onClients]);
});
