import { expect, test } from 'vitest';
import { standbyLock } from './judge.ts';
import { event, judged, until, up } from '../testing/script.ts';

const lock = (ms, node, f, type = 'ok', { took, ...fields } = {}) =>
  event(ms, node, f, 'L', { owner: node, ttlMs: 1000, ...fields }, { type, took });
const command = (ms, node, verb, name = 'L', accepted = true) =>
  event(ms, node, 'command', name, { command: verb, accepted });
const audited = (ms, node, verb) => [...event(ms, node, 'audit', 'L', { command: verb }), ...command(ms, node, verb)];
const serve = (ms, node) => event(ms, node, 'serve');
const opening = [
  up(0, 'primary', { lock: 'L', pair: 'home', autoStart: true }),
  up(0, 'backup', { lock: 'L', pair: 'home', autoStart: true }),
  up(0, 'standby', { lock: 'L', pair: 'away', autoStart: false }),
  event(5, 'primary', 'activate'),
  event(5, 'standby', 'activate'),
  lock(10, 'primary', 'acquire'),
];

test.each([
  ['exclusive-grants/two-owners', [audited(20, 'standby', 'start'), lock(30, 'standby', 'acquire')]],
  ['only-active-contend/passive-contender', [lock(30, 'backup', 'acquire', 'fail')]],
  ['stays-out-until-started/never-started', [lock(30, 'standby', 'acquire', 'fail')]],
  ['stays-out-until-started/outlives-stop', [audited(20, 'primary', 'stop'), lock(30, 'primary', 'heartbeat')]],
  ['serves-only-while-holding/serves-without-lock', [serve(30, 'standby')]],
  ['serves-only-while-holding/serves-without-lock', [lock(20, 'primary', 'release'), serve(30, 'primary')]],
  ['serves-only-while-holding/serves-without-lock', [lock(20, 'primary', 'heartbeat', 'fail'), serve(30, 'primary')]],
  [
    'serves-only-while-holding/serves-without-lock',
    [lock(900, 'primary', 'heartbeat', 'info'), serve(1100, 'primary')],
  ],
  [
    'commands-audited/unaudited-command',
    [audited(20, 'standby', 'start'), command(30, 'standby', 'start'), until(1500)],
  ],
  ['commands-audited/unknown-name-accepted', [command(20, 'standby', 'start', 'typo')]],
  ['serves-only-while-holding/serves-without-lock', [event(20, 'primary', 'down'), serve(1500, 'primary')]],
  [
    'serves-only-while-holding/serves-without-lock',
    [lock(20, 'primary', 'heartbeat', 'ok', { ttlMs: 200 }), serve(400, 'primary')],
  ],
  [
    'serves-only-while-holding/serves-without-lock',
    [
      audited(15, 'standby', 'start'),
      lock(20, 'primary', 'heartbeat', 'ok', { took: 1500 }),
      lock(1200, 'standby', 'acquire'),
      serve(1600, 'primary'),
    ],
  ],
  ['recovers/nobody-serves', [serve(15, 'primary'), until(4500)]],
  ['recovers/nobody-serves', [serve(15, 'primary'), event(20, 'primary', 'down'), until(4500)]],
  ['recovers/nobody-serves', [lock(9000, 'primary', 'acquire'), serve(9100, 'primary')]],
])('finds %s, and nothing else', async (anomaly, events) => {
  expect((await judged(standbyLock, opening, events)).broken).toEqual([anomaly]);
});

test('a handover holds every guarantee', async () => {
  const handover = [
    serve(15, 'primary'),
    command(18, 'standby', 'start', 'typo', false),
    audited(20, 'standby', 'start'),
    lock(30, 'standby', 'acquire', 'fail'),
    audited(40, 'primary', 'stop'),
    lock(50, 'primary', 'release'),
    lock(3400, 'standby', 'acquire'),
    serve(3500, 'standby'),
    until(4500),
  ];
  expect(new Set(Object.values((await judged(standbyLock, opening, handover)).status))).toEqual(new Set(['held']));
});

test('nobody need serve while every coordinator is stopped', async () => {
  const stops = [audited(20, 'primary', 'stop'), audited(20, 'backup', 'stop'), until(4500)];
  const { verdict, status } = await judged(standbyLock, opening, stops);
  expect([verdict, status.recovers]).toEqual(['pass', 'untested']);
});

test.each([
  [
    'a slow renewal that nobody contests',
    [lock(20, 'primary', 'heartbeat', 'ok', { took: 1500 }), serve(1600, 'primary')],
  ],
  [
    'a late release under an earlier name',
    [
      lock(1100, 'primary', 'acquire', 'ok', { owner: 'next' }),
      lock(1110, 'primary', 'release', 'info'),
      serve(1200, 'primary'),
    ],
  ],
])('a broker may serve after %s', async (_, events) => {
  expect((await judged(standbyLock, opening, events)).verdict).toBe('pass');
});

test('a log without any "serve" may only leave them out', async () => {
  const { verdict, guarantees } = await judged(standbyLock, opening, until(4500));
  expect([verdict, guarantees.at(-1).reason]).toEqual(['inconclusive', expect.stringContaining('leaves out "serve"')]);
});

test('a broker that never came up is refused', async () => {
  await expect(judged(standbyLock, opening, serve(30, 'Primary'))).rejects.toThrow('"Primary", which has no "up"');
});
