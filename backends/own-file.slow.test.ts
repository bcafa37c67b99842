import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { redis } from '../adapters/redis/backend.ts';
import { namespaces } from '../cluster/namespaces/host.ts';
import { descendants, isAlive } from '../cluster/namespaces/testing/processes.ts';
import { launch } from '../cluster/servers/testbed.ts';
import { resolveBackend } from '../runner/spec/resolve/backend.ts';
import { needsServers, unobserved } from '../runner/testing/runs.ts';
import { fencepost, jsonLines, scratch } from '../testing/cli.ts';
import { needs } from '../testing/needs.ts';

beforeEach(await needsServers(redis));

const examples = join(import.meta.dirname, '../examples/backends');
const election = [
  '--adapter',
  join(examples, 'redis-elector.ts'),
  '--workload',
  'election',
  '--set',
  'ttl-ms=1000',
  '--seed',
  '1',
];
const serve = 'redis-server --protected-mode no';

/** A daemon's way to leave its parent: it forks twice and starts a session. */
const withDaemon = `(setsid sh -c 'while sleep 0.05; do echo tick; done' &); ${serve} >/dev/null`;

function fileWith(fields) {
  const path = join(scratch(), 'store.yaml');
  writeFileSync(path, JSON.stringify({ name: 'own', ports: [6379], start: serve, ...fields }));
  return path;
}

async function start(fields, settings = {}) {
  const { backend } = await resolveBackend(fileWith(fields), settings);
  const logs = {};
  const log = (name, text) => (logs[name] = (logs[name] ?? '') + text);
  const options = backend.options.parse(settings);
  const testbed = await launch({ ...unobserved, log, host: namespaces, backend, options, nodes: backend.sizes[0] });
  onTestFinished(() => testbed.close());
  return { ...testbed, logs };
}

test('commands run without root, with their variables, and the adapter gets what the file hands it', async () => {
  const word = `'; echo "$(id)`;
  const { logs, adapterOptions, servers, server } = await start(
    {
      nodes: [2],
      'shared-setup': 'echo "made on $NODE_ID" > secret',
      setup: 'cat secret > "$NODE_DIR/copy"',
      start: `echo "$NODE_ID $NODE_HOST of $NODE_HOSTS as $(id -u), $(cat copy), $A_WORD"; ${serve}`,
      leader: 'test $NODE_ID = 2',
      version: 'echo Own 1.0',
      adapter: { user: 'me', secret: { file: 'secret' } },
    },
    { 'a-word': word },
  );
  expect(logs['n2-own']).toContain(`2 10.77.0.2 of 10.77.0.1 10.77.0.2 as 65534, made on 1, ${word}\n`);
  expect([server, await servers.leader()]).toEqual(['Own 1.0', 'n2']);
  expect(adapterOptions).toEqual({ user: 'me', secret: 'made on 1' });
});

test.for(['pause', 'kill'])('%s reaches a daemon that the server started', async (fault) => {
  const { logs, servers } = await start({ start: withDaemon });
  const ticks = () => logs['n1-own']?.length ?? 0;
  await vi.waitUntil(() => ticks() > 0, 10_000);
  const heal = await servers[fault]('n1');
  await sleep(300);
  const before = ticks();
  await sleep(500);
  expect(ticks()).toBe(before);
  expect(await heal()).toBe(true);
  await vi.waitUntil(() => ticks() > before, 10_000);
});

test.for([
  [
    { start: 'echo first; echo second >&2; exit 3' },
    /own on n1 exited with code 3.*\n.*n1-own ends with:\n.*first\n.*second/,
  ],
  [{ setup: 'echo no disk; false' }, /setup on n1 exited with code 1\n.*n1-setup ends with:\n.*no disk/],
  [{ start: `${serve} --daemonize yes` }, /exited with code 0.*a server must stay in the foreground/],
  [
    { start: `${serve} --bind 127.0.0.1`, timing: { 'startup-ms': 1500 } },
    /nothing listens on n1 at port 6379 of NODE_HOST/,
  ],
  [
    { ready: 'echo warming; false', timing: { 'startup-ms': 3000 } },
    /ready on n1 exited with code 1 after printing "warming"/,
  ],
  [{ needs: [{ what: 'a licence', check: 'false', install: 'buy one' }] }, /needs a licence \(buy one\)/],
])('a server that does not start is exit 2, with the cause (%#)', async ([fields, message]) => {
  const { exitCode, stderr } = await fencepost(['run', '--backend', fileWith(fields), ...election, '--out', scratch()]);
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test.for([
  ['SIGKILL', { start: withDaemon }],
  ['SIGINT', { start: `(setsid sleep 1000 &); echo started; sleep 1000` }],
])('nothing is left after %s, not even a daemon', async ([signal, fields]) => {
  const running = fencepost(['run', '--backend', fileWith(fields), ...election, '--out', scratch()]);
  onTestFinished(() => void running.kill('SIGKILL'));
  const commandOf = (pid) => (existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/cmdline`, 'utf8') : '');
  const sleeping = () => descendants(running.pid).some((pid) => commandOf(pid).startsWith('sleep'));
  await vi.waitFor(() => expect(sleeping()).toBe(true), 30_000);
  const processes = descendants(running.pid);
  running.kill(signal);
  await running;
  await vi.waitFor(() => expect(processes.filter(isAlive)).toEqual([]), 20_000);
});

test.for([
  ['passes with its log on disk', '--nemesis kill+client-cut', 'pass'],
  ['fails without it', '--nemesis kill --set appendonly=no', 'violation'],
])('an election on the five-line Redis %s', async ([, flags, verdict]) => {
  const backend = ['--backend', join(examples, 'redis.yaml'), '--duration', '1', '--set', 'keys=3'];
  const { stdout, stderr } = await fencepost([
    'run',
    ...backend,
    ...election,
    ...flags.split(' '),
    '--json',
    '--out',
    scratch(),
  ]);
  expect(jsonLines(stdout), stderr).toMatchObject([{ verdict }]);
});

test('shared files reach every node whole and private, and a server may take a port below 1024', async () => {
  const { logs } = await start({
    nodes: [2],
    ports: [389],
    'shared-setup': 'mkdir certs; echo ca > certs/ca.pem; echo cookie > .cookie',
    start: `echo $(cat certs/ca.pem .cookie) $(stat -c '%a %u' .cookie); ${serve} --port 389`,
  });
  expect(logs['n2-own']).toContain('ca cookie 600 65534\n');
});

test('a leader command that cannot be run is refused', async () => {
  await expect(start({ nodes: [2], leader: 'no-such-program' })).rejects.toThrow(/leader could not be run.*not found/);
});

test.for([
  ['.hidden/data', true],
  ['server.log', false],
])('data-loss of a server that wrote only %s has landed: %s', async ([file, landed]) => {
  // Some shells compare the times of files in whole seconds.
  const { servers } = await start({ start: `sleep 1.1; mkdir -p .hidden; echo x > ${file}; ${serve} --save ''` });
  expect(await (await servers.restartEmpty('n1'))()).toBe(landed);
});

test('as root, a server starts from a closed folder, and reads no other file that is closed to others', async (context) => {
  needs('root', process.getuid() === 0)(context);
  const home = scratch();
  const files = {
    '.cache/own-1/bin/own-server': `#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../share/motto"; own-helper\n`,
    '.cache/own-1/share/motto': 'installed\n',
    '.cache/own-1/key': 'secret',
    'tools/own-helper': '#!/bin/sh\necho helped\n',
    '.cache/other/token': 'secret',
    '.netrc': 'secret',
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content, { mode: name.endsWith('key') ? 0o600 : 0o755 });
  }
  mkdirSync(join(home, 'bin'));
  symlinkSync('../.cache/own-1/bin/own-server', join(home, 'bin/own-server'));
  for (const folder of [home, join(home, '.cache')]) chmodSync(folder, 0o700);
  vi.stubEnv('HOME', home).stubEnv('PATH', `${home}/bin:${home}/tools:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());

  const pry = `for file in .netrc .cache/other/token .cache/own-1/key; do cat "${home}/$file" 2>/dev/null; done`;
  const { logs } = await start({ start: `own-server; ${pry}; grep CapEff /proc/self/status; ${serve} >/dev/null` });
  expect(logs['n1-own']).toMatch(/^installed\nhelped\nCapEff:\s+0+\n$/);
});
