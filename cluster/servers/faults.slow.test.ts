import { text } from 'node:stream/consumers';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { fakeTimeEnvironment, findFakeTime } from '../../adapters/faketime.ts';
import { etcd } from '../../adapters/etcd/backend.ts';
import { redis } from '../../adapters/redis/backend.ts';
import { needsServers, runRequest, startCluster, unobserved } from '../../runner/testing/runs.ts';
import { needs } from '../../testing/needs.ts';
import { namespaces } from '../namespaces/host.ts';
import { dropPackets } from './firewall.ts';
import { launch } from './testbed.ts';

/** Repeats a call until the store answers it. */
const eventually = (call) => vi.waitFor(call, { timeout: 30_000, interval: 100 });

/** Starts one node of a backend with a clock that can be moved, whatever the backend says of its clocks. */
async function withClockJumps(context, backend, changes = {}) {
  needs('libfaketime', findFakeTime())(context);
  const [notes, options] = [[], backend.options.parse({})];
  const recipe = () => ({ ...backend.recipe(options, 1), ...changes });
  const testbed = await launch({
    ...unobserved,
    note: (note) => notes.push(note),
    host: namespaces,
    backend: { ...backend, recipe },
    options,
    nodes: 1,
    movableClocks: true,
  });
  onTestFinished(() => testbed.close());
  return { testbed, notes };
}

describe('on Redis', async () => {
  beforeEach(await needsServers(redis));

  test('a node comes back on its data after a kill, on a copy of it, or with nothing', async () => {
    const { servers, connect } = await startCluster({ backend: 'redis', nodes: 1 });
    const { store } = await connect(0);
    async function valueAfter(fault) {
      const heal = await fault;
      return { landed: await heal(), value: await eventually(() => store.get('k')) };
    }
    await eventually(() => store.put('k', 'old'));
    const restartOnCopy = await servers.copyData('n1');
    // Some shells compare the times of files in whole seconds.
    await sleep(1100);
    await eventually(() => store.put('k', 'new'));
    expect(await valueAfter(servers.kill('n1'))).toEqual({ landed: true, value: 'new' });
    expect(await valueAfter(restartOnCopy())).toEqual({ landed: true, value: 'old' });
    expect(await valueAfter(servers.restartEmpty('n1'))).toEqual({ landed: true, value: null });

    const restartUnchanged = await servers.copyData('n1');
    expect(await valueAfter(restartUnchanged())).toEqual({ landed: false, value: null });
  });

  // On a busy machine the restart can be so slow that a replica takes over first, and then nothing is lost.
  test('data-loss on the primary loses writes that WAIT confirmed on both replicas', { retry: 2 }, async () => {
    const request = { backend: 'redis', workload: 'cas', settings: { wait: '2' }, clients: 3, durationSeconds: 6 };
    const [{ record }] = (await runRequest({ ...request, nemesis: ['data-loss'] })).runs;
    expect([record.verdict, record.landed]).toEqual(['violation', { 'data-loss': 1 }]);
  });

  test('clock-jump moves the wall clock of a server and puts it back', async (context) => {
    const script = "require('net').createServer((socket) => socket.end(String(Date.now()))).listen(6379)";
    let timeOfServer;
    const { testbed, notes } = await withClockJumps(context, redis, {
      servers: () => [{ name: 'clock', command: process.execPath, args: ['-e', script] }],
      async ready({ endpoints, route }) {
        timeOfServer = async () => Number(await text(connect(route(endpoints[0]))));
        if (!(await timeOfServer())) throw new Error('it tells no time yet');
      },
      version: async () => 'a server that tells the time',
    });
    const hoursAhead = async () => Math.round(((await timeOfServer()) - Date.now()) / 3_600_000) + 0;
    expect(notes).toEqual([]);
    const heal = await testbed.servers.clocks.jump('n1', -7_200_000);
    await sleep(50);
    expect([await hoursAhead(), await heal(), await hoursAhead()]).toEqual([-2, true, 0]);
  });

  test('a Python server gets its jumps, even if it is idle, unless libfaketime would break its sleep', async (context) => {
    const servers = () => [
      {
        name: 'idle',
        command: 'python3',
        args: ['-c', 'import socket; s = socket.create_server(("", 6379))\nwhile True: s.accept()'],
      },
    ];
    const ready = async (_, machines) =>
      void (await machines.dial({ host: machines.nodes[0].host, port: 6379 })).destroy();
    const { testbed, notes } = await withClockJumps(context, redis, { servers, ready, version: async () => 'idle' });
    // Whether this Python can run with this libfaketime depends on their versions.
    const env = fakeTimeEnvironment(findFakeTime(), '/nonexistent');
    const { failed } = await execa('python3', ['-c', 'import time; time.sleep(0.001)'], { env, reject: false });
    expect(notes).toEqual(failed ? [expect.stringContaining("breaks Python's time.sleep")] : []);
    expect(testbed.servers.clocks === undefined).toBe(failed);
  });

  test('a server that does not start with libfaketime runs without it, and the run says so', async (context) => {
    const start = '[ -z "$LD_PRELOAD" ] && exec redis-server --protected-mode no';
    const servers = () => [{ name: 'redis', command: '/bin/sh', args: ['-c', start] }];
    const { testbed, notes } = await withClockJumps(context, redis, { servers });
    expect(testbed.servers.clocks).toBeUndefined();
    expect(notes).toEqual([expect.stringContaining('they do not start with libfaketime (redis on n1 exited')]);
  });

  test('of many links that are cut at once, only the one to which a server sent has landed', async () => {
    const machines = await namespaces.open(redis.recipe(redis.options.parse({}), 1), 1);
    onTestFinished(() => machines.close());
    const [n1] = machines.nodes;
    const links = Array.from({ length: 60 }, (_, at) => `10.77.128.${at + 1}`);
    const heals = await Promise.all(links.map((link) => machines.dropPackets(link, [n1.host])));
    const script = `require('net').connect(9, '${links[40]}').on('error', () => {}).setTimeout(300, process.exit)`;
    await machines.run(n1, { command: process.execPath, args: ['-e', script] }, 30_000);
    const landed = await Promise.all(heals.map((heal) => heal()));
    expect(links.filter((_, at) => landed[at])).toEqual([links[40]]);
  });

  test('a route stays blocked until the last partition that blocks it is healed', async () => {
    const machines = await namespaces.open(redis.recipe(redis.options.parse({}), 3), 2);
    onTestFinished(() => machines.close());
    const [n1, n2] = machines.nodes;
    // Nothing listens, so a packet that gets through is refused at once, and one that is dropped is never answered.
    const script = `require('net').connect(9, '${n2.host}').on('error', () => console.log('reached')).setTimeout(1000, process.exit)`;
    const reaches = async () =>
      (await machines.run(n1, { command: process.execPath, args: ['-e', script] }, 30_000)).output.includes('reached');
    const [first, second] = [await dropPackets(machines, [['n1', 'n2']]), await dropPackets(machines, [['n1', 'n2']])];
    expect([await reaches(), await first(), await reaches()]).toEqual([false, true, false]);
    expect([await second(), await reaches()]).toEqual([true, true]);
  });
});

describe('on etcd', async () => {
  beforeEach(await needsServers(etcd));

  test('a Go server is found to ignore libfaketime, and the run says so', async (context) => {
    const { testbed, notes } = await withClockJumps(context, etcd);
    expect(testbed.servers.clocks).toBeUndefined();
    expect(notes).toEqual([expect.stringContaining('they do not read the time through the C library')]);
  });

  test('overlapping faults and the faults of links all land, and it stays linearizable', async () => {
    const nemesis = ['partition+kill', 'outage+latency', 'slow-reply+connection-reset'];
    const request = { backend: 'etcd', workload: 'cas', nemesis, clients: 4, durationSeconds: 12 };
    const [{ record }] = (await runRequest(request)).runs;
    expect([record.verdict, record.reasons]).toEqual(['pass', []]);
    expect(new Set(Object.keys(record.landed))).toEqual(new Set(nemesis.flatMap((name) => name.split('+'))));
  });
});
