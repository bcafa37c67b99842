import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { missingPrograms } from '../../adapters/programs.ts';
import { redis } from '../../adapters/redis/backend.ts';
import { scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { run } from '../../runner/library.ts';
import { startCluster } from '../../runner/testing/runs.ts';
import { authority } from './testing/certificates.ts';
import { freePort, useServers } from './testing/servers.ts';
import { password, refusal, runDiscreetly } from './testing/visits.ts';

const present = (await missingPrograms({ 'redis-server': 'redis-server', openssl: 'openssl' })).length === 0;
beforeEach(needs('redis-server and openssl', present));

const servers = useServers();
const locked = [`requirepass "${password}"`, `masterauth "${password}"`, 'repl-diskless-sync-delay 0'];
/** The rights that docs/stores.md lists. */
const rights = '~*fencepost/* &* +@read +@write +@scripting +@pubsub +@connection +info';
const patiently = { timeout: 60_000, interval: 100 };
let tls, files, pem, secure, sentinel, three, open;

const watching = (name, host, port) => [
  `sentinel monitor ${name} ${host} ${port} 1`,
  `sentinel auth-pass ${name} "${password}"`,
];

beforeAll(async () => {
  if (!present) return;
  const { ca, issue } = authority(servers.folder, 'ours');
  // The proxy's address, 127.0.0.1, is not among the names.
  tls = { ca, ...issue('server', 'DNS:localhost') };
  files = { cacert: ca, ...issue('client', 'DNS:client') };
  pem = { ca: readFileSync(ca, 'utf8'), cert: readFileSync(files.cert, 'utf8'), key: readFileSync(files.key, 'utf8') };
  const users = [`user guest on ">${password}" ${rights}`, `user mute on ">${password}" ~* resetchannels +@all`];
  secure = await servers.redis([...locked, ...users], { tls });
  const byName = ['sentinel resolve-hostnames yes', 'sentinel announce-hostnames yes', 'requirepass Zq7-sentinel'];
  sentinel = await servers.redis([...byName, ...watching('orders', 'localhost', secure)], { tls, sentinel: true });
  three = await Promise.all([1, 2, 3].map(() => servers.redis(locked)));
  open = await servers.redis();
});

function admin(port, options = {}) {
  const client = new Redis({ host: '127.0.0.1', port, password, ...options });
  onTestFinished(() => client.disconnect());
  return client;
}
const secureAdmin = (db = 0) => admin(secure, { db, tls: { ...pem, servername: 'localhost' } });
const tlsFlags = () => ['--cacert', files.cacert, '--cert', files.cert, '--key', files.key];
const loopback = (...ports) => ports.map((port) => `127.0.0.1:${port}`);

test('a user with the documented rights runs the suite over TLS in a database, and leaves no key', async () => {
  const owner = secureAdmin(2);
  await owner.set('fencepost/of-another-run', 'x');
  const passwordFile = join(servers.folder, 'password');
  writeFileSync(passwordFile, `${password}\n`);
  const flags = ['--endpoint', `rediss://localhost:${secure}/2`, '--user', 'guest', '--password-file', passwordFile];
  const { exitCode } = await runDiscreetly([
    '--backend',
    'redis',
    ...flags,
    ...tlsFlags(),
    '--nemesis',
    'lost-reply',
    '--duration',
    '2',
  ]);
  expect(exitCode).toBe(0);
  expect(await owner.keys('*')).toEqual(['fencepost/of-another-run']);
  expect(await secureAdmin().keys('*')).toEqual([]);
});

test('through a sentinel with TLS and a password of its own, Ctrl-C leaves no lease and no counter', async () => {
  const owner = secureAdmin();
  const flags = ['--endpoint', `rediss://:${password}@localhost:${sentinel}`, ...tlsFlags(), '--workload', 'ownership'];
  const { record } = await runDiscreetly(['--backend', 'redis', ...flags, '--duration', '100'], {
    env: { FENCEPOST_SENTINEL_PASSWORD: 'Zq7-sentinel' },
    async meanwhile(child) {
      await vi.waitFor(async () => expect(await owner.keys('*:fencing-token')).not.toEqual([]), patiently);
      child.kill('SIGINT');
    },
  });
  expect(record().nemesis).toMatchObject({ used: expect.arrayContaining(['client-cut']), onServers: [] });
  expect(await owner.keys('*')).toEqual([]);
});

test('Redlock holds a lock on each of its servers, and removes it from each', async () => {
  const request = {
    backend: 'redis',
    endpoint: loopback(...three),
    user: `:${password}`,
    settings: { lock: 'redlock' },
  };
  const cluster = await startCluster(request);
  const { store } = await cluster.connect(0);
  expect(await store.acquire(`${cluster.prefix}lock`, 'a', 600_000)).toEqual({});
  const sizes = () => Promise.all(three.map((port) => admin(port).dbsize()));
  expect(await sizes()).toEqual([1, 1, 1]);
  await cluster.close();
  expect(await sizes()).toEqual([0, 0, 0]);
});

test("a user's adapter stays inside the prefix, and its errors lose the password", async () => {
  const keys = new Set();
  function adapter({ endpoints }) {
    const client = new Redis(`redis://${endpoints[0]}`, { password });
    async function put(key, value) {
      keys.add(key);
      await client.set(key, value);
    }
    const tryAcquire = () => Promise.reject(new Error(`could not use ${password}`));
    return { put, get: (key) => client.get(key), tryAcquire, close: () => client.disconnect() };
  }
  const options = { backend: 'redis', endpoint: loopback(three[0]), user: `:${password}`, adapter, out: scratch() };
  const { runs } = await run({ ...options, workload: 'cas', nemesis: [], duration: 0.5, seed: 1 });
  expect(keys.size).toBeGreaterThan(0);
  for (const key of keys) expect(key).toMatch(/^fencepost\//);
  expect(await admin(three[0]).dbsize()).toBe(0);
  const history = readFileSync(join(runs[0].dir, 'history.jsonl'), 'utf8');
  expect(history).toContain('could not use ***');
  expect(history).not.toContain('Zq7');
});

test('clients follow the sentinels to a primary that was unknown at the start', async () => {
  const [first, second] = await Promise.all([servers.redis(locked), servers.redis(locked)]);
  const watcher = await servers.redis(watching('orders', '127.0.0.1', first), { sentinel: true });
  const cluster = await startCluster({ backend: 'redis', endpoint: loopback(watcher), user: `:${password}` });
  const { store } = await cluster.connect(0);
  const control = admin(watcher, { password: undefined });
  await control.call('sentinel', 'remove', 'orders');
  await control.call('sentinel', 'monitor', 'orders', '127.0.0.1', second, 1);
  await vi.waitFor(() => store.put(`${cluster.prefix}key`, 'value'), patiently);
  expect(await admin(second).dbsize()).toBe(1);
});

test('whatever is amiss is named', async () => {
  const [a, b] = three;
  const replica = await servers.redis([...locked, `replicaof 127.0.0.1 ${a}`]);
  const clustered = await servers.redis([...locked, 'cluster-enabled yes', `cluster-port ${await freePort()}`]);
  const ofTwo = await servers.redis([...watching('a', '127.0.0.1', a), ...watching('b', '127.0.0.1', b)], {
    sentinel: true,
  });
  const at = (ports, settings = {}) => ({
    backend: 'redis',
    endpoint: loopback(...ports),
    user: `:${password}`,
    settings,
  });
  const overTls = (port, user) => ({ backend: 'redis', endpoint: [`localhost:${port}`], user, ...files });
  const cases = [
    [{ ...at([a]), user: `:${password}x` }, 'refused the user name or the password'],
    [{ ...at([a]), user: undefined }, 'wants a password'],
    [at([open]), 'has no password'],
    [at([secure]), 'if it speaks TLS, write rediss://'],
    [{ ...overTls(secure, `:${password}`), cert: undefined, key: undefined }, 'wants a client certificate'],
    [overTls(secure, `mute:${password}`), 'does not give this user the rights'],
    [overTls(sentinel, `:${password}`), 'FENCEPOST_SENTINEL_PASSWORD'],
    [{ ...at([a]), endpoint: [`redis://127.0.0.1:${a}/99`] }, 'DB index is out of range'],
    [at([replica]), 'is a replica'],
    [at([clustered]), 'Redis Cluster'],
    [at([a, b]), 'need --set lock=redlock'],
    [at([b], { wait: '1' }), 'needs as many replicas'],
    [at([ofTwo]), /watch (a, b|b, a); choose one with --set primary=NAME/],
    [at([ofTwo], { primary: 'b' }), 'it was accepted'],
    [at([ofTwo, a]), 'either sentinels or servers'],
    [at([ofTwo], { lock: 'redlock' }), 'not of sentinels'],
    [{ ...at([], { lock: 'redlock' }), endpoint: [`127.0.0.1:${a}`, `localhost:${a}`] }, 'the same server'],
  ];
  for (const [request, message] of cases) expect.soft(await refusal(request)).toMatch(message);
});

test('the client itself holds a server and a sentinel to their names', async () => {
  const sentinels = { primary: 'orders', credentials: { user: '', password: 'Zq7-sentinel' } };
  const credentials = { user: '', password };
  const cases = [
    [secure, "does not match certificate's altnames"],
    [sentinel, 'All sentinels are unreachable', { sentinels }],
  ];
  for (const [port, message, more] of cases) {
    const route = (address) => ({ ...address, host: '127.0.0.1' });
    const connection = {
      endpoints: [{ host: 'elsewhere.test', port }],
      route,
      timeoutMs: 30_000,
      tls: pem,
      credentials,
      ...more,
    };
    const store = await redis.connect(connection, redis.options.parse({}));
    onTestFinished(() => store.close());
    await expect(store.get('key')).rejects.toThrow(message);
  }
});

test('on a crowded database, the run says so, scans only to clean up, and still tests watches and prefix reads', async () => {
  const port = await servers.redis(['enable-debug-command yes']);
  const client = admin(port);
  await client.call('debug', 'populate', 50_000);
  const target = ['--backend', 'redis', '--endpoint', `127.0.0.1:${port}`, '--nemesis', 'none', '--duration', '2'];
  for (const workload of ['watch', 'contract']) {
    await client.config('RESETSTAT');
    const { stderr, stdout, exitCode } = await runDiscreetly([...target, '--workload', workload]);
    expect(exitCode, stdout).toBe(0);
    expect(stderr).toContain('this database has 50,000 other keys');
    expect(Number(/cmdstat_scan:calls=(\d+)/.exec(await client.info('commandstats'))[1])).toBeLessThan(50);
    expect(await client.dbsize()).toBe(50_000);
  }
});

test('without --backend, an adapter reaches any service through the proxy, and only faults of clients apply', async () => {
  const port = await servers.redis();
  const adapter = join(import.meta.dirname, '../../examples/backends/redis-elector.ts');
  const target = ['--endpoint', `127.0.0.1:${port}`, '--adapter', adapter, '--workload', 'election'];
  const { exitCode, stdout, record } = await runDiscreetly([
    ...target,
    '--nemesis',
    'client-cut',
    '--set',
    'ttl-ms=1000',
    ...'--duration 1 --set keys=2'.split(' '),
  ]);
  expect(exitCode, stdout).toBe(0);
  expect(record().landed['client-cut']).toBeGreaterThan(0);
  expect((await runDiscreetly([...target, '--nemesis', 'kill'])).stderr).toContain('never disturbs the servers');
  expect(await refusal({ endpoint: ['127.0.0.1'], adapter })).toContain('is not HOST:PORT');
});
