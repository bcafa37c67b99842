import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { cut } from '../../nemesis/faults/client-cut.ts';
import { ProxyLink } from './link.ts';

/** Starts the server, and a link that leads to it from these ports of n1. */
async function linkTo(server, ports) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const link = new ProxyLink(async () => connect(server.address().port, '127.0.0.1'));
  onTestFinished(() => {
    link.close();
    server.close();
  });
  await link.serve('n1', ports);
  return link;
}

/** A client's socket, through a link, to a server that echoes. */
async function echoing() {
  const seen = { server: '', client: '' };
  const server = createServer((socket) => {
    socket.on('data', (data) => (seen.server += data.toString())).pipe(socket);
    socket.on('error', ({ code }) => (seen.serverError = code));
  });
  const link = await linkTo(server, [8848, 9848]);
  const socket = connect(link.route({ host: 'n1', port: 8848 })).on('data', (data) => (seen.client += data.toString()));
  socket.write('a');
  await once(socket, 'data');
  return { link, socket, seen };
}

test('a cut holds bytes back, and healing delivers them in order', async () => {
  const { link, socket, seen } = await echoing();
  const heal = cut(link);
  socket.write('b');
  socket.write('c');
  await sleep(300);
  expect(seen.server).toBe('a');
  expect(await heal()).toBe(true);
  await vi.waitFor(() => expect(seen.client).toBe('abc'), 10_000);
});

test('a cut that stopped nothing has not landed', async () => {
  const { link, socket } = await echoing();
  const heal = cut(link, (host) => host === 'n2');
  socket.write('b');
  await once(socket, 'data');
  expect(await heal()).toBe(false);
});

test('nothing follows a lost message on its connection, so that there is no gap', async () => {
  const { link, socket, seen } = await echoing();
  link.apply(({ kind, number }) => (kind === 'request' && number === 2 ? 'lose' : 0));
  socket.on('error', () => {}).write('b');
  await vi.waitFor(() => expect(link.sent()).toBe(2), { timeout: 10_000, interval: 1 });
  await new Promise((closed) => socket.on('close', closed).write('c'));
  expect(seen).toMatchObject({ server: 'a', client: 'a' });
});

test("a node's ports keep their distance, and no other address has a route", async () => {
  const { link } = await echoing();
  expect(link.route({ host: 'n1', port: 9848 }).port - link.route({ host: 'n1', port: 8848 }).port).toBe(1000);
  expect(() => link.route({ host: 'n9', port: 8848 })).toThrow('not an address of the cluster');
});

test('a link counts what the client sends, and nothing else', async () => {
  const { link, socket } = await echoing();
  const before = link.sent();
  socket.write('b');
  await once(socket, 'data');
  expect([new ProxyLink(connect).sent(), link.sent() - before]).toEqual([0, 1]);
});

test('a delayed request arrives by itself, and later bytes of its connection stay behind it', async () => {
  const { link, socket, seen } = await echoing();
  const delays = [300];
  link.apply(({ kind }) => (kind === 'request' && delays.shift()) || 0);
  socket.write('b');
  await vi.waitFor(() => expect(delays).toEqual([]), { timeout: 10_000, interval: 5 });
  socket.write('c');
  await vi.waitFor(() => expect(seen.server).toBe('abc'), 10_000);
});

test('bytes stay held until the last of two overlapping cuts is healed', async () => {
  const { link, socket, seen } = await echoing();
  const [first, second] = [cut(link), cut(link)];
  socket.write('b');
  await vi.waitFor(() => expect(link.sent()).toBe(2), 10_000);
  await first();
  await sleep(100);
  expect(seen.server).toBe('a');
  await second();
  await vi.waitFor(() => expect(seen.client).toBe('ab'), 10_000);
});

test('a reset reaches both ends as a reset, but a client that is cut off only on healing', async () => {
  const { link, socket, seen } = await echoing();
  const heal = cut(link);
  const reset = () => link.apply(() => 'reset')();
  expect([await reset(), await reset()]).toEqual([true, false]);
  await vi.waitFor(() => expect(seen.serverError).toBe('ECONNRESET'), 10_000);
  expect(socket.destroyed).toBe(false);
  const [[error]] = await Promise.all([once(socket, 'error'), heal()]);
  expect(error.code).toBe('ECONNRESET');
});

test('a client that has closed its own half still gets its reply, and ports may lie far apart', async () => {
  const server = createServer({ allowHalfOpen: true }, (socket) =>
    socket.resume().on('end', () => setTimeout(() => socket.end('reply'), 50)),
  );
  const link = await linkTo(server, [80, 65_000]);
  for (const request of ['request', '']) {
    expect(await text(connect(link.route({ host: 'n1', port: 65_000 })).end(request))).toBe('reply');
  }
});
