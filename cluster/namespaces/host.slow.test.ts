import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { etcd } from '../../adapters/etcd/backend.ts';
import { fencepost, jsonLines, program, scratch } from '../../testing/cli.ts';
import { needsServers } from '../../runner/testing/runs.ts';
import { Sandbox } from './sandbox.ts';
import { descendants, isAlive } from './testing/processes.ts';

beforeEach(await needsServers(etcd));

const onEtcd = ['run', '--backend', 'etcd', '--host', 'namespaces', '--workload', 'cas', '--seed', '1', '--json'];

const network = async () => (await execa('ip', ['-brief', 'link'])).stdout;

/** Starts a long run, and waits until a fault is in force. */
async function midFault(fault) {
  const cwd = scratch();
  const running = fencepost([...onEtcd, '--nemesis', fault, '--duration', '100'], { cwd });
  onTestFinished(() => void running.kill('SIGKILL'));
  const history = join(cwd, 'fencepost-runs/latest/history.jsonl');
  const underFault = /"f":"start"(.*\n){20}/;
  await vi.waitUntil(() => existsSync(history) && underFault.test(readFileSync(history, 'utf8')), 60_000);
  const processes = descendants(running.pid);
  expect(processes.length).toBeGreaterThanOrEqual(5);
  return { running, history, processes };
}

test('after Ctrl-C the run heals, reads once more, checks what it has and cleans up', async () => {
  const { running, history, processes } = await midFault('partition');
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;
  expect({ exitCode, results: jsonLines(stdout) }).toMatchObject({
    exitCode: 3,
    results: [{ verdict: 'inconclusive', violations: [], reasons: [expect.stringContaining('interrupted')] }],
  });
  const events = jsonLines(readFileSync(history, 'utf8'));
  expect(events.findLast(({ process }) => process === 'nemesis').f).toBe('stop');
  expect(events.findLast(({ type }) => type === 'invoke').f).toBe('read');
  expect(processes.filter(isAlive)).toEqual([]);
});

test('after kill -9 the history opens and nothing is left, not even a paused server', async () => {
  const before = await network();
  const { running, history, processes } = await midFault('pause');
  expect(await network()).toBe(before);
  running.kill('SIGKILL');
  await running;
  await vi.waitFor(() => expect(processes.filter(isAlive)).toEqual([]), 20_000);
  expect(jsonLines((await fencepost(['check', history, '--json'])).stdout)).toMatchObject([
    { verdict: 'inconclusive', violations: [], reasons: ['the run never ended'] },
  ]);
});

test("two runs at once don't disturb each other", async () => {
  const cwd = scratch();
  const [healthy, faulted] = await Promise.all(
    ['none', 'kill'].map((fault) => fencepost([...onEtcd, '--nemesis', fault, '--duration', '4'], { cwd })),
  );
  expect([healthy.exitCode, faulted.exitCode]).toEqual([0, 0]);
  const starts = ({ stdout }) =>
    ['n1', 'n2', 'n3']
      .map((node) => readFileSync(join(cwd, JSON.parse(stdout).dir, `logs/${node}-etcd.log`), 'utf8'))
      .join('')
      .match(/"starting an etcd server"/g).length;
  expect([starts(healthy), starts(faulted)]).toEqual([3, 4]);
});

test.each([
  ['no space left', ''],
  ['Caused by: a missing library', 'echo shutting down >&2'],
])('a server that dies while starting is named, with its words "%s"', async (words, more) => {
  const cwd = scratch();
  writeFileSync(join(cwd, 'etcd'), `#!/bin/sh\necho "${words}" >&2\n${more}\nexit 7\n`, { mode: 0o755 });
  const { exitCode, stderr } = await fencepost(onEtcd, { cwd, env: { PATH: `${cwd}:${process.env.PATH}` } });
  expect(exitCode).toBe(2);
  expect(stderr).toMatch(new RegExp(`^fencepost: etcd on n\\d exited with code 7 after printing "${words}"`, 'm'));
});

test('a missing binary is named with the command that installs it, by run and by doctor', async () => {
  const bare = execa({ cwd: scratch(), env: { PATH: scratch() }, reject: false });
  const { exitCode, stderr } = await bare(process.execPath, [program, ...onEtcd]);
  expect(exitCode).toBe(2);
  expect(stderr).toContain('the program etcd (sudo apt-get install etcd-server, or sudo dnf install etcd');
  expect((await bare(process.execPath, [program, 'doctor'])).stdout).toContain(
    'the program etcd: sudo apt-get install etcd-server',
  );
});

test('the namespaces end even while a socket is on its way to the runner', async () => {
  const others = descendants(process.pid);
  const sandbox = new Sandbox();
  await sandbox.call('exec', ['ip', 'link', 'set', 'lo', 'up']);
  const server = "require('net').createServer().listen(1, '127.0.0.1', () => console.log('listening'))";
  const listening = new Promise((output) => sandbox.watchers.set('server', { output, died() {} }));
  await sandbox.call('start', 'server', {
    argv: [process.execPath, '-e', server],
    cwd: '/',
    env: process.env,
  });
  await listening;
  const processes = descendants(process.pid).filter((pid) => !others.includes(pid));
  sandbox.call('dial', { host: '127.0.0.1', port: 1 }).then(
    (socket) => socket.destroy(),
    () => {},
  );
  // Blocked, this process cannot acknowledge the socket.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
  await sandbox.close();
  await vi.waitFor(() => expect(processes.filter(isAlive)).toEqual([]), 20_000);
});

test('neither a new connection nor any other call waits behind a crowd of earlier connections', async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.close());
  const [address, crowd] = [{ host: '127.0.0.1', port: 4000 }, 200];
  // The server makes this file once it has accepted the whole crowd.
  const accepted = join(scratch(), 'accepted');
  const server = `let count = 0;
    net.createServer(() => ++count === ${crowd} && fs.writeFileSync(${JSON.stringify(accepted)}, ''))
      .listen(${JSON.stringify(address)}, () => console.log('ready'))`;
  await sandbox.call('exec', ['ip', 'link', 'set', 'lo', 'up']);
  await new Promise((output) => {
    sandbox.watchers.set('server', { output });
    sandbox.call('start', 'server', { argv: [process.execPath, '-e', server], cwd: '/', env: {} }).catch(output);
  });

  const sockets = [];
  onTestFinished(() => sockets.forEach((socket) => socket.destroy()));
  const dial = async () => sockets.push((await sandbox.call('dial', address)).on('error', () => {}));
  const earlier = Array.from({ length: crowd }, dial);
  // A busy runner takes no socket, and then few.
  execaSync('timeout', ['60', 'sh', '-c', 'until [ -e "$0" ]; do sleep 0.05; done', accepted]);
  const busy = setInterval(() => execaSync('sleep', ['0.02']), 1);
  const places = await Promise.all([dial(), sandbox.call('pause', 'nobody').then(() => sockets.length)]);
  clearInterval(busy);
  await Promise.all(earlier);
  expect(Math.max(...places)).toBeLessThan(crowd);
  expect(sockets).toHaveLength(crowd + 1);
});
