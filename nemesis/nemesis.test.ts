import { expect, test } from 'vitest';
import { virtualTime } from '../cluster/clock.ts';
import { faultNamed } from './faults.ts';
import { play } from './nemesis.ts';
import { ms } from './schedule.ts';
import { Triggers } from './trigger.ts';

const heal = async () => true;

/** Plays a script on three nodes and four clients that only accept faults. Returns each mark as a short text. */
async function played(script, { servers = {}, events = [], interruptAtMs, durationMs = 0 } = {}) {
  const time = virtualTime();
  const { clock } = time;
  const [marks, missed, triggers, interrupt] = [[], [], new Triggers(), new AbortController()];
  const inject = async () => heal;
  const cluster = {
    servers: {
      nodes: ['n1', 'n2', 'n3'],
      leader: async () => 'n2',
      settle: async () => {},
      block: inject,
      pause: inject,
      kill: inject,
      ...Object.fromEntries(Object.entries(servers).map(([name, method]) => [name, () => method(clock)])),
    },
    clients: ['c0', 'c1', 'c2', 'c3'].map((name) => ({
      name,
      link: { apply: () => heal },
      pause: () => heal,
      actor: { crash: () => heal },
    })),
  };
  for (const [ms, client, event] of events) clock.after(ms, () => triggers.see(client, event));
  if (interruptAtMs) clock.after(interruptAtMs, () => interrupt.abort());
  await time.drive(
    play(script, {
      cluster,
      clock,
      timing: { ttlMs: 100 },
      durationMs,
      interrupted: interrupt.signal,
      triggers,
      mark: ({ f, id, fault, targets }) => marks.push(`${clock.now()} ${f} #${id} ${fault} ${targets.join()}`),
      missed: (reason) => missed.push(reason),
      failed: (reason) => missed.push(reason),
    }),
  );
  return { marks, missed };
}

test('an overlapping fault counts from the start of the one before, and the next waits for both', async () => {
  const { marks } = await played([
    { fault: 'partition', after: ms(10), hold: ms(100) },
    { fault: 'client-cut', overlap: true, after: ms(50), hold: ms(100) },
    { fault: 'kill', after: ms(5), hold: ms(10) },
  ]);
  expect(marks).toEqual([
    '10 start #1 partition n2',
    '60 start #2 client-cut c0,c1',
    '110 stop #1 partition n2',
    '160 stop #2 client-cut c0,c1',
    '165 start #3 kill n2',
    '175 stop #3 kill n2',
  ]);
});

test('faults with "at" start then, in whatever order they are listed', async () => {
  const { marks } = await played([
    { fault: 'kill', at: ms(50), hold: ms(10) },
    { fault: 'partition', at: ms(20), hold: ms(100), on: ['n3'] },
  ]);
  expect(marks).toEqual([
    '20 start #2 partition n3',
    '50 start #1 kill n2',
    '60 stop #1 kill n2',
    '120 stop #2 partition n3',
  ]);
});

test('the client part of a+b goes to the client that fired the trigger', async () => {
  const script = [{ fault: 'kill+client-cut', when: { f: 'cas' }, on: ['n3'], hold: ms(10) }];
  const { marks } = await played(script, { events: [[7, 'c3', { f: 'cas' }]] });
  expect(marks.slice(0, 2)).toEqual(['7 start #1 kill n3', '7 start #2 client-cut c3']);
});

test.each([
  ['kill+pause', 'n2', 'n1'],
  ['client-pause+client-crash', 'c0,c1', 'c2,c3'],
  ['client-pause+client-cut', 'c0,c1', 'c0,c1'],
])('%s takes %s and %s, since a process is stopped by one fault at a time', async (fault, ...targets) => {
  const { marks } = await played([{ fault, hold: ms(10) }]);
  expect(marks.slice(0, 2).map((mark) => mark.split(' ').at(-1))).toEqual(targets);
});

test('a fault whose named target is already stopped is left out, and says so', async () => {
  const { marks, missed } = await played([{ fault: 'kill+pause', on: ['n1'], hold: ms(10) }]);
  expect(marks).toEqual(['0 start #1 kill n1', '10 stop #1 kill n1']);
  expect(missed).toEqual(['pause was left out: another fault held the process of n1']);
});

test('two faults still overlap if aiming the second outlasts the first', async () => {
  const leader = (clock) => clock.sleep(500).then(() => 'n1');
  const { marks } = await played([{ fault: 'client-cut+kill', hold: ms(10) }], { servers: { leader } });
  expect(marks.map((mark) => mark.split(' ')[1])).toEqual(['start', 'start', 'stop', 'stop']);
});

test('an optional trigger that never fires is no error, and leaves out only its own group', async () => {
  const { marks, missed } = await played([
    { fault: 'client-cut', when: { f: 'never' }, within: ms(30), optional: true, hold: ms(10) },
    { fault: 'kill', overlap: true, hold: ms(10) },
    { fault: 'pause', hold: ms(10) },
  ]);
  expect(missed).toEqual([]);
  expect(marks.filter((mark) => mark.includes('start'))).toEqual(['30 start #3 pause n2']);
});

test('a fault whose optional trigger did not fire is tried again at the end, unless its like took place', async () => {
  const aimed = (fault, f) => ({ fault, when: { f }, within: ms(30), optional: true, hold: ms(10) });
  const script = [aimed('client-pause', 'late'), aimed('client-cut', 'late'), aimed('client-pause', 'early')];
  const events = [
    [65, 'c1', { f: 'early' }],
    [80, 'c2', { f: 'late' }],
    [100, 'c3', { f: 'late' }],
  ];
  const { marks } = await played(script, { events });
  expect(marks.filter((mark) => mark.includes('start'))).toEqual([
    '65 start #3 client-pause c1',
    '80 start #2 client-cut c2',
  ]);
});

test('connection-reset strikes every half TTL, and has landed if it ever found a connection', async () => {
  const time = virtualTime();
  const { clock } = time;
  const begun = [];
  function apply() {
    const found = begun.push(clock.now()) === 2;
    return async () => found;
  }
  const context = { clients: [{ name: 'c0', link: { apply } }], clock, ttlMs: 1000 };
  const stop = await faultNamed('connection-reset').aim(context, {}).inject();
  await time.drive(clock.sleep(1200));
  expect(await stop()).toBe(true);
  await time.drive(clock.sleep(1000));
  expect(begun).toEqual([0, 500, 1000]);
});

test('a length in leases grows with the lease that the store grants', async () => {
  const script = [{ fault: 'client-cut', when: { f: 'campaign' }, hold: '2lease' }];
  const { marks } = await played(script, { events: [[1, 'c0', { type: 'ok', f: 'campaign', value: { ttlMs: 400 } }]] });
  expect(marks[1]).toBe('801 stop #1 client-cut c0');
});

test('once the time is up, an optional fault is injected only if it is the first of its kind', async () => {
  const script = ['client-cut', 'client-cut', 'kill', 'kill'].map((fault) => ({
    fault,
    hold: '1.6ttl',
    optional: true,
  }));
  const { marks } = await played(script, { durationMs: 100 });
  expect(marks.filter((mark) => mark.includes('start'))).toEqual([
    '0 start #1 client-cut c0,c1',
    '160 start #3 kill n2',
  ]);
});

test('an interrupt heals every fault in force, and starts no other', async () => {
  const script = [
    { fault: 'partition+client-cut', hold: ms(100) },
    { fault: 'kill', overlap: true, after: ms(50), hold: ms(100) },
  ];
  const { marks } = await played(script, { interruptAtMs: 20 });
  expect(new Set(marks.slice(2))).toEqual(new Set(['20 stop #1 partition n2', '20 stop #2 client-cut c0,c1']));
});

test('if a fault cannot be injected, the others are healed and the run says why', async () => {
  const kill = () => Promise.reject(new Error('the host is gone'));
  const script = [
    { fault: 'client-cut+kill', hold: ms(100) },
    { fault: 'pause', hold: ms(10) },
  ];
  const { marks, missed } = await played(script, { servers: { kill } });
  expect(missed).toEqual(['the run went wrong: the host is gone']);
  expect(marks.map((mark) => mark.split(' ').slice(0, 4).join(' '))).toEqual([
    '0 start #1 client-cut',
    '0 start #2 kill',
    '0 stop #1 client-cut',
    '0 start #4 run-error',
  ]);
});

test('"leader" is whoever leads when the fault begins', async () => {
  const script = [0, 1].map(() => ({ fault: 'kill', on: ['leader'], hold: ms(10) }));
  const { marks } = await played(script, { servers: { leader: async (clock) => (clock.now() < 10 ? 'n3' : 'n1') } });
  expect(marks.filter((mark) => mark.includes('start'))).toEqual(['0 start #1 kill n3', '10 start #2 kill n1']);
});
