// Every test here runs on the real link and on the simulated one.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { clientCut } from '../nemesis/faults/client-cut.ts';
import { connectionReset } from '../nemesis/faults/connection-reset.ts';
import { latency } from '../nemesis/faults/latency.ts';
import { lostReply } from '../nemesis/faults/lost-reply.ts';
import { slowReply } from '../nemesis/faults/slow-reply.ts';
import { realClock } from './clock.ts';
import { ProxyLink } from './proxy/link.ts';
import { memory } from './simulated/backend.ts';
import { simulate } from './simulated/testbed.ts';

/** The server lists what it gets in `served`. The client has a pool of connections, and `ask` returns how it ended. */
async function onRealLink(work) {
  const served = [];
  const server = createServer((socket) =>
    socket.on('error', () => {}).on('data', (data) => served.push(String(data)) && socket.write(data)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const link = new ProxyLink(async () => connect(server.address().port, '127.0.0.1'));
  await link.serve('n1', [1]);
  const idle = [];
  const ask = (text) =>
    new Promise((resolve) => {
      const socket = idle.pop() ?? connect(link.route({ host: 'n1', port: 1 })).on('error', () => {});
      if (socket.destroyed) return resolve('failed');
      const fail = () => resolve('failed');
      socket.once('close', fail).write(text);
      socket.once('data', () => {
        idle.push(socket.off('close', fail));
        resolve('ok');
      });
    });
  try {
    await work({ link, served, ask, clock: realClock() });
  } finally {
    link.close();
    server.close();
  }
}

async function onSimulatedLink(work) {
  const testbed = simulate(1, memory.options.parse({}), 1);
  const { link } = await testbed.connect(0, 60_000);
  const served = [];
  const ask = (text) =>
    link
      .request(text, () => served.push(text))
      .then(
        () => 'ok',
        () => 'failed',
      );
  await testbed.time((clock) => work({ link, served, ask, clock }));
}

async function inTurn(ask, texts) {
  const endings = [];
  for (const text of texts) endings.push(await ask(text));
  return endings;
}

async function until(clock, holds) {
  for (let tries = 0; !holds() && tries < 2000; tries++) await clock.sleep(5);
  expect(holds()).toBe(true);
}

const inject = (fault, { link, clock }, ttlMs, parameters = {}) =>
  fault.aim({ clients: [{ name: 'c0', link }], clock, ttlMs }, parameters).inject();

describe.each([
  ['real', onRealLink],
  ['simulated', onSimulatedLink],
])('on the %s link', (_, on) => {
  test('a rule sees the connection, direction, number and time of each message, and one that passes all has not landed', () =>
    on(async ({ link, ask, clock }) => {
      const seen = [];
      const heal = link.apply((message) => seen.push(message) && 0);
      await ask('a');
      await clock.sleep(30);
      await ask('b');
      expect(
        seen.map(({ connection, host, kind, direction, number }) => [connection, host, kind, direction, number]),
      ).toEqual([
        [1, 'n1', 'connect', 'to-server', 0],
        [1, 'n1', 'request', 'to-server', 1],
        [1, 'n1', 'reply', 'to-client', 1],
        [1, 'n1', 'request', 'to-server', 2],
        [1, 'n1', 'reply', 'to-client', 2],
      ]);
      expect(seen[3].time - seen[2].time).toBeGreaterThan(25);
      expect(await heal()).toBe(false);
    }));

  test.each([
    ['reply', 'lose', 'abc'],
    ['reply', 'reset', 'abc'],
    ['request', 'lose', 'ac'],
    ['request', 'reset', 'ac'],
  ])('a rule can pick the 2nd %s to %s, and the client goes on with a new connection', (which, fate, got) =>
    on(async ({ link, ask, served }) => {
      const connections = [];
      const heal = link.apply(({ kind, number, connection }) => {
        if (kind === 'request') connections.push(connection);
        return kind === which && number === 2 ? fate : 0;
      });
      expect(await inTurn(ask, 'abc')).toEqual(['ok', 'failed', 'ok']);
      expect([served.join(''), connections, await heal()]).toEqual([got, [1, 1, 2], true]);
    }),
  );

  test('a rule can hold one request while others go on', () =>
    on(async ({ link, ask, served, clock }) => {
      const held = [];
      const heal = link.apply(({ kind, number }) =>
        kind === 'request' && number === 1 ? held.push(number) && Infinity : 0,
      );
      const late = ask('a');
      await until(clock, () => held.length > 0);
      await ask('b');
      expect([await heal(), await late, served]).toEqual([true, 'ok', ['b', 'a']]);
    }));

  test('a rule can refuse every connection', () =>
    on(async ({ link, ask, served }) => {
      await ask('a');
      const heal = link.apply(({ kind }) => (kind === 'open' || kind === 'connect' ? 'reset' : 0));
      expect(await inTurn(ask, 'bcd')).toEqual(['failed', 'failed', 'failed']);
      expect([await heal(), await ask('e'), served]).toEqual([true, 'ok', ['a', 'e']]);
    }));

  test('client-cut holds a request until healing, and has not landed on a silent client', () =>
    on(async (setting) => {
      const { ask, served, clock } = setting;
      await ask('a');
      expect(await (await inject(clientCut, setting, 1000))()).toBe(false);
      const heal = await inject(clientCut, setting, 1000);
      const held = ask('b');
      await until(clock, () => setting.link.sent() === 2);
      await clock.sleep(120);
      expect([served.length, await heal(), await held]).toEqual([1, true, 'ok']);
    }));

  test('slow-reply lets the prompt replies pass, and holds the next though its request is served', () =>
    on(async (setting) => {
      const { ask, served, clock } = setting;
      const heal = await inject(slowReply, setting, 20_000, { 'prompt-replies': 2 });
      await inTurn(ask, 'ab');
      const held = ask('c');
      await until(clock, () => served.length === 3);
      expect(await Promise.race([held, clock.sleep(120)])).toBeUndefined();
      await heal();
      expect(await held).toBe('ok');
    }));

  test('lost-reply loses the first reply and a later one, to requests that were served', () =>
    on(async (setting) => {
      const heal = await inject(lostReply, setting, 1000);
      expect(await inTurn(setting.ask, 'abcdefgh')).toEqual(['failed', ...Array(5).fill('ok'), 'failed', 'ok']);
      expect([setting.served.length, await heal()]).toEqual([8, true]);
    }));

  test('latency delays every message, and loses none', () =>
    on(async (setting) => {
      const heal = await inject(latency, setting, 1000, { seed: 1 });
      expect(await inTurn(setting.ask, 'abc')).toEqual(['ok', 'ok', 'ok']);
      expect([setting.clock.now() > 60, await heal()]).toEqual([true, true]);
    }));

  test.each([
    ['an idle connection', 'a'],
    ['the first connection of a client that has none', ''],
  ])('connection-reset breaks %s, and lets the client connect again', (_what, before) =>
    on(async (setting) => {
      await inTurn(setting.ask, before);
      const heal = await inject(connectionReset, setting, 60_000);
      expect([await inTurn(setting.ask, 'bc'), await heal()]).toEqual([['failed', 'ok'], true]);
    }),
  );

  test('connection-reset goes on until it is healed', () =>
    on(async (setting) => {
      const heal = await inject(connectionReset, setting, 100);
      let failures = 0;
      for (let tries = 0; failures < 3 && tries < 2000; tries++) {
        if ((await setting.ask('a')) === 'failed') failures++;
        await setting.clock.sleep(5);
      }
      await heal();
      await setting.ask('b');
      await setting.clock.sleep(120);
      expect([failures, await setting.ask('c')]).toEqual([3, 'ok']);
    }));
});
