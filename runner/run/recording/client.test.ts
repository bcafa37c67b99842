import { expect, test } from 'vitest';
import { NotApplied } from '../../../adapters/contract.ts';
import { historyOf } from '../../../checker/history/pairing.ts';
import { Pause } from '../../../clients/pause.ts';
import { virtualTime } from '../../../cluster/clock.ts';
import { RecordedClient } from './client.ts';
import { Recorder } from './recorder.ts';

const write = { f: 'write', key: 'k', value: 'v' };

function recording(process) {
  const held = new Pause();
  const time = virtualTime();
  const events = [];
  const recorder = new Recorder(time.clock, (line) => events.push(JSON.parse(line)));
  const scrub = (message) => message.replace('prefix/', '');
  const client = new RecordedClient(
    { id: 1, held, ...process },
    {},
    { recorder, clock: time.clock, clients: 3, patienceMs: 100, scrub },
  );
  return { clock: time.clock, drive: (work) => time.drive(work), client, events, held };
}

test('the call is recorded before the request can leave', async () => {
  const { client, events, drive } = recording();
  await drive(client.call(write, async () => ({ type: 'ok', value: events.map(({ type }) => type) })));
  expect(events[1]).toMatchObject({ index: 1, type: 'ok', value: ['invoke'] });
});

test.each([
  ['NotApplied is fail', () => Promise.reject(new NotApplied('no prefix/k')), { type: 'fail', error: 'no k' }, 1],
  ['any other error is info', () => Promise.reject(new Error('reset')), { type: 'info', error: 'reset' }, 7],
  ['no answer is info', () => new Promise(() => {}), { type: 'info', time: 100e6 }, 7],
])('%s, and only info retires the process', async (_, perform, completion, nextProcess) => {
  const { client, events, drive } = recording();
  await drive(client.call(write, perform));
  await drive(client.call(write, async () => ({ type: 'ok' })));
  expect(events[1]).toMatchObject({ process: 1, ...completion });
  expect(events[2].process).toBe(nextProcess);
});

test('a paused client neither calls nor observes until it is resumed', async () => {
  const { client, events, drive, clock, held } = recording();
  const heal = held.begin();
  client.observe(write);
  const call = client.call(write, async () => ({ type: 'ok' }));
  const [landed] = await drive(Promise.all([clock.sleep(500).then(heal), call]));
  expect(landed).toBe(true);
  expect(events.map(({ time }) => time)).toEqual([500e6, 500e6, 500e6, 500e6]);
});

test('a pause of a client with nothing to do has not landed', () => {
  expect(recording().held.begin()()).toBe(false);
});

/** A client whose elector does nothing, and the list of what was done to that. */
async function electing() {
  const done = [];
  const malfunction = new AbortController().signal;
  const made = recording({ running: async () => ({}), kill: () => done.push('kill'), reportStall() {}, malfunction });
  return { ...made, done, process: await made.client.startElector() };
}

test("an elector's calls have no time limit, may overlap, and name their client", async () => {
  const { process, events, drive, clock } = await electing();
  const slow = (ms) => process.call(write, () => clock.sleep(ms).then(() => ({ type: 'ok' })));
  await drive(Promise.all([slow(9000), slow(5000)]));
  expect(events).toMatchObject([
    { process: 1, type: 'invoke', client: 'c1' },
    { process: 7, type: 'invoke', client: 'c1' },
    { process: 7, type: 'ok' },
    { process: 1, type: 'ok' },
  ]);
});

test('a crash ends an open call as info at once, even if a pause holds its answer back, and allows no other', async () => {
  const { held: pause, process, events, done, drive, clock } = await electing();
  const open = process.call(write, () => clock.sleep(10).then(() => ({ type: 'ok' })));
  pause.begin();
  const held = process.call(write, async () => ({ type: 'ok' }));
  await drive(clock.sleep(20));
  void process.kill();
  expect(events).toMatchObject([{ type: 'invoke' }, { type: 'info', error: 'the client crashed' }]);
  expect(await Promise.all([open, held])).toMatchObject([{ type: 'info' }, { type: 'fail' }]);
  expect({ events: events.length, done }).toEqual({ events: 2, done: ['kill'] });
});

test('a stall that is noticed in the middle of an observation leaves a history that can be read', () => {
  const { clock } = virtualTime();
  const events = [];
  const recorder = new Recorder(clock, (line) => events.push(JSON.parse(line)));
  const client = new RecordedClient(
    { id: 0 },
    {},
    { recorder, clock, clients: 2, beforeEvent: () => client.logStall('runner', 70) },
  );
  client.log(write);
  expect(historyOf(events).operations.map(({ f }) => f)).toEqual(['stall', 'write', 'stall']);
});
