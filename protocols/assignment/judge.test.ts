import { expect, test } from 'vitest';
import { call, event, fault, judged, until, up } from '../testing/script.ts';
import { assignment } from './judge.ts';

const boot = ['a', 'b'].map((node) => up(0, node, { partitions: ['p0', 'p1'] }));
const swap = (ms, partition, from, to, ending) => call(ms, 'cas', `/em/assignments/${partition}`, [from, to], ending);
const heartbeat = (ms, node, ending) => call(ms, 'write', `/em/instances/${node}`, String(ms), ending);
const act = (ms, node, partition, token, type = 'ok') => event(ms, node, 'act', partition, { token }, { type });
const deliver = (ms, node, fields) =>
  event(ms, node, 'deliver', 'p0', { messageKey: 'm', subscriber: 's1', ...fields });
const claims = [swap(10, 'p0', null, '1:1|a'), swap(10, 'p1', null, '2:1|b')];
const working = (ms, node, partition, token) => [...heartbeat(ms - 10, node), ...act(ms, node, partition, token)];
const steady = [working(3900, 'a', 'p0', '1:1'), working(3900, 'b', 'p1', '2:1'), until(4500)];
const put = (ms, record, ending) => call(ms, 'write', '/em/assignments/p0', record, ending);

test.each([
  ['linearizable/two-cas-winners', [swap(20, 'p0', null, '2:2|b')]],
  ['rising-tokens/falling-token', [swap(20, 'p1', '2:1|b', '1:2|a')]],
  [
    'rising-tokens/falling-token',
    [swap(20, 'p0', '1:1|a', '2:5|b', { type: 'info' }), swap(30, 'p0', '2:5|b', '1:2|a')],
  ],
  ['rising-tokens/shared-token', [swap(20, 'p1', '2:1|b', '2:1|a')]],
  [
    'fenced-effects/stale-token',
    [swap(20, 'p0', '1:1|a', '2:2|b'), act(30, 'b', 'p0', '2:2'), act(40, 'a', 'p0', '1:1')],
  ],
  ['no-needless-eviction/healthy-owner-evicted', [swap(2500, 'p0', '1:1|a', '2:2|b')]],
  ['no-needless-eviction/healthy-owner-evicted', [swap(2500, 'p0', '1:1|a', '1:1|')]],
  ['no-needless-eviction/healthy-owner-evicted', [put(2500, '2:2|b')]],
  [
    'quiet-when-cut-off/works-without-lease',
    [
      heartbeat(100, 'a'),
      heartbeat(900, 'a', { type: 'info' }),
      act(1200, 'a', 'p0', '1:1'),
      act(1300, 'a', 'p0', '1:1'),
    ],
  ],
  ['recovers/stranded-partition', [working(3900, 'a', 'p0', '1:1'), until(4500)]],
  ['recovers/stranded-partition', [working(3900, 'a', 'p0', '1:1'), working(60_000, 'b', 'p1', '2:1')]],
  [
    'recovers/owner-fenced',
    [working(3900, 'a', 'p0', '1:1'), heartbeat(3890, 'b'), act(3900, 'b', 'p1', '2:1', 'fail'), until(4500)],
  ],
  ['sticky-delivery/non-owner-delivers', [deliver(20, 'b')]],
  ['sticky-delivery/non-owner-delivers', [swap(20, 'p0', '1:1|a', '1:1|'), deliver(30, 'a')]],
  ['sticky-delivery/non-owner-delivers', [swap(20, 'p0', '1:1|a', '2:2|b'), deliver(2100, 'a')]],
  ['sticky-delivery/non-owner-delivers', [put(20, null), deliver(30, 'a')]],
  ['sticky-delivery/forwarded', [deliver(20, 'a', { via: 'b' })]],
  ['sticky-delivery/subscriber-changed', [deliver(20, 'a'), deliver(30, 'a', { subscriber: 's2' })]],
])('finds %s, and nothing else', async (anomaly, events) => {
  expect((await judged(assignment, boot, claims, events)).broken).toEqual([anomaly]);
});

test.each([
  ['an eviction soon after a fault', [fault(1000, 2000), swap(2500, 'p0', '1:1|a', '2:2|b')]],
  [
    'an eviction soon after a failed heartbeat',
    [heartbeat(2000, 'a', { type: 'info' }), swap(2500, 'p0', '1:1|a', '2:2|b')],
  ],
  ['an eviction soon after a slow call', [heartbeat(1500, 'a', { took: 400 }), swap(2500, 'p0', '1:1|a', '2:2|b')]],
  [
    'an eviction soon after a stall',
    [event(2600, 'a', 'stall', null, { ms: 900 }), swap(2500, 'p0', '1:1|a', '2:2|b')],
  ],
  ['the eviction of an instance that is down', [event(100, 'a', 'down'), swap(2500, 'p0', '1:1|a', '2:2|b')]],
  [
    'an eviction while the longer of two faults lasts',
    [fault(100, 200), fault(150, 3000), swap(2500, 'p0', '1:1|a', '2:2|b')],
  ],
  ['an eviction at the moment of a crash', [event(2500, 'a', 'down'), swap(2500, 'p0', '1:1|a', '2:2|b')]],
  ['a delivery after a write that may have come before the claim', [put(5, null, { took: 10 }), deliver(30, 'a')]],
  [
    'a lost claim whose token another owner then wrote and used again',
    [
      swap(20, 'p0', '1:1|a', '2:2|a', { type: 'info' }),
      swap(30, 'p0', '1:1|a', '2:2|b'),
      swap(40, 'p0', '2:2|b', '2:2|'),
      swap(50, 'p0', '2:2|', '2:2|b'),
    ],
  ],
  ['a crash that ends a long stable period', [...steady, event(4600, 'a', 'down')]],
  ['a delivery just after a takeover', [swap(20, 'p0', '1:1|a', '2:2|b'), deliver(300, 'a')]],
])('excuses %s', async (_, events) => {
  expect((await judged(assignment, boot, claims, events)).verdict).toBe('pass');
});

test('one late act that is fenced off is a finding', async () => {
  const late = [
    swap(1100, 'p0', '1:1|a', '2:2|b'),
    working(1200, 'b', 'p0', '2:2'),
    act(1500, 'a', 'p0', '1:1', 'fail'),
  ];
  const { verdict, findings, status } = await judged(assignment, boot, claims, late);
  expect([verdict, status['fenced-effects']]).toEqual(['pass', 'held']);
  expect(findings.map(({ kind }) => kind)).toEqual(['paused-owner-fenced']);
});

test('recovery is held after a stable period, untested in a short history, and inconclusive if the store is never stable', async () => {
  const recovery = async (...events) => (await judged(assignment, boot, claims, ...events)).status.recovers;
  expect(await recovery(steady)).toBe('held');
  expect(await recovery(until(3000))).toBe('untested');
  const failing = [1, 2, 3, 4, 5, 6].map((second) => heartbeat(1000 * second, 'a', { type: 'info' }));
  expect(await recovery(fault(100, 200), failing)).toBe('inconclusive');
  expect(await recovery(heartbeat(3000, 'a', { type: 'info', took: 6000 }))).toBe('untested');
  expect(await recovery(heartbeat(100, 'a', { type: 'info', took: 9000 }))).toBe('inconclusive');
  const last = [working(5500, 'a', 'p0', '1:1'), working(5500, 'b', 'p1', '2:1')];
  expect(await recovery(fault(100, 200), failing, last)).toBe('held');
  const unbounded = fault(100, 200).map((mark) => ({ ...mark, value: null }));
  expect(await recovery(unbounded, heartbeat(300, 'a', { type: 'info', took: 9000 }))).toBe('inconclusive');
});

test('a call that never ends is no excuse once its node has started afresh', async () => {
  const [unended] = act(100, 'b', 'p1', '2:1');
  const restart = [up(200, 'b', { partitions: ['p0', 'p1'] }), working(3900, 'a', 'p0', '1:1'), until(4500)];
  expect((await judged(assignment, boot, claims, [unended], restart)).broken).toEqual(['recovers/stranded-partition']);
});

test('a stale read of a record does not hide two winners of it', async () => {
  const stale = call(15, 'read', '/em/assignments/p0', null);
  const { broken } = await judged(assignment, boot, claims, stale, swap(20, 'p0', null, '2:2|b'));
  expect(broken).toEqual(['linearizable/stale-read', 'linearizable/two-cas-winners']);
});

test.each([
  [[boot, event(5, 'a', 'juggle')], /knows up, .* but not "juggle"/, 5],
  [[boot, event(5, 'a', 'act', 'p0')], /this act has no "token"/, 5],
  [[boot, act(5, 'a', 'p0', 'new')], /the token "new" is neither/, 5],
  [[boot, act(5, 'a', null, '1:1')], /this act has no "key"/, 5],
  [[up(0, 'a', { partitions: 'p0' })], /has the partitions "p0"; it must be a list of names/, 1],
  [[claims], /needs an "up" for each node/, undefined],
])('refuses a log that it cannot read: %#', async (events, message, line) => {
  await expect(judged(assignment, ...events)).rejects.toMatchObject({ message: expect.stringMatching(message), line });
});

test('a short fault inside a long one does not start a stable period', async () => {
  const faults = [fault(100, 6000, 1), fault(200, 300, 2)];
  const recovery = async (end) =>
    (await judged(assignment, boot, claims, faults, until(end), act(50, 'a', 'p0', '1:1'))).status.recovers;
  expect([await recovery(7000), await recovery(11_000)]).toEqual(['untested', 'broken']);
});
