import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { searchPath } from '../../adapters/programs.ts';
import { redis } from '../../adapters/redis/backend.ts';
import { cut } from '../../nemesis/faults/client-cut.ts';
import { needsServers, unobserved } from '../../runner/testing/runs.ts';
import { scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { namespaces } from '../namespaces/host.ts';
import { launch } from '../servers/testbed.ts';
import { ClientHost } from './host.ts';

beforeEach(await needsServers(redis));

const isRoot = process.getuid?.() === 0;
const asStranger = ['setpriv', '--reuid=4321', '--regid=4321', '--clear-groups'];

async function oneRedis(more = {}) {
  const options = redis.options.parse({});
  const testbed = await launch({
    ...unobserved,
    log() {},
    host: namespaces,
    backend: redis,
    options,
    nodes: 1,
    ...more,
  });
  onTestFinished(() => testbed.close());
  const client = await testbed.connect(0);
  onTestFinished(() => client.close());
  return { testbed, client };
}

const prelude = `
  import { once } from 'node:events';
  import { connect } from 'node:net';
  const ask = (host, port, request = 'PING') => {
    const socket = connect(port, host);
    socket.write(request + '\\r\\n');
    return once(socket, 'data').then((reply) => String(reply).trim(), ({ code }) => code).finally(() => socket.destroy());
  };`;

const nodeOn = async (host, program) =>
  (await host.open())([process.execPath, '--input-type=module', '-e', prelude + program]).leader;

test('a client reaches the servers and what is allowed, and the user hears of what else it tried', async () => {
  const servers = [createServer((socket) => socket.resume().end('allowed')), createServer()];
  for (const server of servers) await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const [open, closed] = servers.map((server) => server.address().port);
  const note = vi.fn();
  const { client } = await oneRedis({ allow: [`localhost:${open}`], note });
  const targets = [
    client.addresses.endpoints[0].split(':'),
    ['10.77.0.1', 6379],
    ['localhost', open],
    ['127.0.0.1', closed],
    ['10.77.0.9', 6379],
    ['db.invalid', 5432],
  ];
  const { stdout } = await nodeOn(
    client.host,
    `for (const target of ${JSON.stringify(targets)}) console.log(await ask(...target));`,
  );
  expect(await text(stdout)).toBe('+PONG\n+PONG\nallowed\nECONNREFUSED\nECONNREFUSED\nENOTFOUND\n');
  expect(client.link.sent()).toBe(2);
  await client.host.close();
  expect(
    note.mock.calls
      .join()
      .match(/(?<=--allow )[\w.:]+/g)
      .sort(),
  ).toEqual(['10.77.0.9:6379', `127.0.0.1:${closed}`, 'db.invalid:PORT']);
});

test('each client has a host name that resolves, with or without a cluster of ours', async () => {
  const own = new ClientHost(1, () => {});
  onTestFinished(() => own.close());
  const program = `
    const name = (await import('node:os')).hostname();
    console.log(name, (await (await import('node:dns/promises')).lookup(name)).address, process.cwd());`;
  const before = hostname();
  const hosts = [(await oneRedis()).client.host, own];
  expect(await Promise.all(hosts.map(async (host) => text((await nodeOn(host, program)).stdout)))).toEqual([
    expect.stringMatching(/^fencepost-c0 10\.77\./),
    `fencepost-c1 127.77.128.2 ${process.cwd()}\n`,
  ]);
  expect(hostname()).toBe(before);
});

test('under a cut keepalives fail at both ends, and a connection without them goes on afterwards', async () => {
  const { testbed, client } = await oneRedis();
  const { stdin, stdout } = await nodeOn(
    client.host,
    `
    const open = async () => { const socket = connect(6379, '10.77.0.1'); socket.write('PING\\r\\n'); await once(socket, 'data'); return socket; };
    await ask('10.77.0.1', 6379, 'CONFIG SET tcp-keepalive 1');
    const probed = await open();
    await ask('10.77.0.1', 6379, 'CONFIG SET tcp-keepalive 0');
    const [probing, patient] = [await open(), await open()];
    probing.setKeepAlive(true, 1000).on('error', ({ code }) => {
      console.log(code);
      patient.write('PING\\r\\n');
    });
    console.log('ready');
    await Promise.all([once(patient, 'data'), once(probed.resume(), 'end')]);
    console.log('one replied, and one has ended');
    await once(process.stdin.resume(), 'end');
    process.exit();`,
  );
  onTestFinished(() => void stdin.end());
  const lines = createInterface(stdout)[Symbol.asyncIterator]();
  expect((await lines.next()).value).toBe('ready');
  const heal = cut(client.link);
  expect((await lines.next()).value).toBe('ETIMEDOUT');

  const other = await testbed.connect(1);
  onTestFinished(() => other.close());
  const [host, port] = other.addresses.endpoints[0].split(':');
  const socket = connect(Number(port), host);
  socket.write('INFO clients\r\n');
  // The server has given up on the one that it probed, and has the two others and this one.
  expect(String(await once(socket, 'data'))).toContain('connected_clients:3');
  socket.destroy();
  expect(await heal()).toBe(true);
  expect((await lines.next()).value).toBe('one replied, and one has ended');
});

test("another user's connection to a link is closed", async (context) => {
  needs('root, to be another user', isRoot)(context);
  const { client } = await oneRedis();
  const ping = ['redis-cli', '-u', `redis://${client.addresses.endpoints[0]}`, 'ping'];
  const outputs = [ping, [...asStranger, ...ping]].map(([command, ...args]) => execa(command, args, { reject: false }));
  expect((await Promise.all(outputs)).map(({ stdout }) => stdout)).toEqual(['PONG', '']);
});

/** The namespace has no way out, and the address that the sentinels announce is one of its own. */
async function besideServer(form, { user = [], path = searchPath() } = {}) {
  const cwd = scratch();
  const script = 'chmod 777 .; ip link set lo up; ip address add 10.77.0.1/24 dev lo; exec "$@"';
  const program = [process.execPath, join(import.meta.dirname, 'testing/beside-a-server.js'), form];
  const args = [...(isRoot ? [] : ['--map-root-user']), '--net', 'sh', '-ec', script, 'sh', ...user, ...program];
  return JSON.parse((await execa('unshare', args, { cwd, timeout: 60_000, env: { PATH: path } })).stdout);
}

test('a stock Sentinel client needs no address map, also without root', async () => {
  expect(await besideServer('module', { user: isRoot ? asStranger : [] })).toEqual({ outcome: 'pass', visits: 0 });
});

test("a function cannot dial an announced address in the caller's network", async () => {
  expect(await besideServer('function')).toEqual({ outcome: expect.stringContaining('context.routes'), visits: 0 });
});

test('where a client cannot have its own network, servers that announce addresses are refused', async () => {
  const broken = scratch();
  writeFileSync(join(broken, 'hostname'), '#!/bin/sh\necho not permitted >&2; exit 1', { mode: 0o755 });
  expect(await besideServer('module', { path: `${broken}:${searchPath()}` })).toEqual({
    outcome: expect.stringMatching(/cannot have its own network.*\(not permitted\).*--nodes 1/),
    visits: 0,
  });
});
