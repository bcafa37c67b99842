import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Etcd3 } from 'etcd3';
import { Redis } from 'ioredis';
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { missingPrograms } from '../../adapters/programs.ts';
import { redis } from '../../adapters/redis/backend.ts';
import { loadRequest, unobserved } from '../../runner/testing/runs.ts';
import { needs } from '../../testing/needs.ts';
import { rejectUnusable } from './adapter-access.ts';
import { authority } from './testing/certificates.ts';
import { useServers } from './testing/servers.ts';
import { password, refusal, runDiscreetly } from './testing/visits.ts';

const programs = { 'redis-server': 'redis-server', etcd: 'etcd-server', openssl: 'openssl' };
const present = (await missingPrograms(programs)).length === 0;
beforeEach(needs('redis-server, etcd and openssl', present));

const servers = useServers();
let tls, locked, secure;

beforeAll(async () => {
  if (!present) return;
  const { ca, issue } = authority(servers.folder, 'ours');
  tls = { ca, ...issue('server', 'DNS:localhost') };
  locked = await servers.redis([`requirepass "${password}"`, `user app on ">${password}" ~* &* +@all`]);
  secure = await servers.redis(['tls-auth-clients no'], { tls });
});

function client(address, options) {
  const made = new Redis(`redis://${address}`, { retryStrategy: null, ...options }).on('error', () => {});
  onTestFinished(() => made.disconnect());
  return made;
}
const owner = (db) => client(`127.0.0.1:${locked}`, { password, db });

/** Opens a cluster for an adapter. Returns what that would be told, and `close`, which returns the last note. */
async function visit(request) {
  const notes = [];
  const loaded = await loadRequest({ backend: 'redis', adapter: () => ({}), workload: 'cas', ...request });
  const { prefix, adapterOptions, ...testbed } = await loaded.open({ ...unobserved, note: (text) => notes.push(text) });
  const connection = await testbed.connect(0);
  async function close() {
    await connection.close();
    await testbed.close();
    return notes.at(-1);
  }
  return { address: connection.addresses.endpoints[0], store: connection.store, prefix, adapterOptions, notes, close };
}

test("a client stays in the URL's database, and only the run's keys are removed, whatever is around them", async () => {
  const { address, prefix, adapterOptions, close } = await visit({
    endpoint: [`redis://app:${password}@127.0.0.1:${locked}/9`],
  });
  expect(adapterOptions).toEqual({ user: 'app', password, database: '9' });
  await owner(9).mset('lock:mine', 1, 'lock:fencepost/0123456789ab/of-another-run', 1);
  const login = { username: 'app', password };
  await client(address, { ...login, protocol: 2 }).set(`lock:${prefix}a`, 'x'.repeat(200_000));
  await client(address, { ...login, protocol: 3, db: 3 }).set(`channel:{${prefix.replaceAll('/', '_')}b}`, 1);
  await client(address, login)
    .multi()
    .select(0)
    .set(Buffer.from(`\xac\xed${prefix}c`, 'latin1'), 1)
    .exec();
  await expect(client(address).set(`${prefix}stranger`, 1)).rejects.toThrow();

  // A client may send its login and its first command together, and as plain lines.
  const socket = connect(Number(address.split(':')[1]), '127.0.0.1').setEncoding('utf8');
  socket.end(`GET a\r\nAUTH app ${password}\r\nSET ${prefix}d 1\r\n`);
  expect((await socket.toArray()).join('')).toMatch(/^-NOAUTH.*\r\n\+OK\r\n\+OK\r\n$/);

  expect((await owner(0).info('keyspace')).match(/db\d+:keys=\d+/g)).toEqual(['db9:keys=6']);
  expect(await close()).toMatch(/^removed the keys/);
  expect((await owner(9).keys('*')).sort()).toEqual(['lock:fencepost/0123456789ab/of-another-run', 'lock:mine']);
  await owner(9).flushall();
});

test('without a database in the URL, keys are removed from whichever the adapter chose', async () => {
  const { address, prefix, close } = await visit({ endpoint: [`redis://:${password}@127.0.0.1:${locked}`] });
  await client(address, { password, db: 3 }).set(`mutex:${prefix}a`, 1);
  expect(await owner(3).dbsize()).toBe(1);
  await close();
  expect(await owner(3).dbsize()).toBe(0);
});

test('keys that cannot be removed are not said to be', async () => {
  await owner(0).acl('SETUSER', 'brief', 'on', `>${password}`, '~*', '&*', '+@all');
  const { close } = await visit({ endpoint: [`redis://brief:${password}@127.0.0.1:${locked}`] });
  await owner(0).acl('DELUSER', 'brief');
  const note = await close();
  expect(note).toMatch(/^keys with \w+ in their names may be left: .*WRONGPASS/);
  expect(note).not.toContain('removed');
});

test('an adapter reaches a server with TLS without speaking it, and with its own only outside a database', async () => {
  const ownTls = { tls: { rejectUnauthorized: false } };
  const anywhere = await visit({ endpoint: [`rediss://localhost:${secure}`], cacert: tls.ca });
  for (const options of [{}, ownTls]) expect(await client(anywhere.address, options).ping()).toBe('PONG');
  await anywhere.close();

  const { address, prefix, store, notes, close } = await visit({
    endpoint: [`rediss://localhost:${secure}/9`],
    cacert: tls.ca,
  });
  await client(address).set(`${prefix}a`, 'x');
  expect(await store.get(`${prefix}a`)).toBe('x');
  await expect(client(address, ownTls).set(`${prefix}b`, 'x')).rejects.toThrow();
  expect(notes.at(-1)).toContain('cannot keep an adapter that speaks TLS itself in database 9');
  expect(await client(`127.0.0.1:${secure}`, ownTls).dbsize()).toBe(0);
  await close();
});

test('what cannot be passed on is refused', async () => {
  const sentinel = await servers.redis(
    [`sentinel monitor orders 127.0.0.1 ${locked} 1`, `sentinel auth-pass orders "${password}"`],
    { sentinel: true },
  );
  const endpoint = [`redis://:${password}@127.0.0.1:${sentinel}/9`];
  expect(await refusal({ backend: 'redis', endpoint, adapter: () => ({}) })).toContain(
    'asks sentinels where to connect',
  );
  const library = { name: 'some', logsIn: false };
  const cases = [
    [{ library }, { credentials: { user: '', password } }, undefined, 'cannot log in'],
    [{ library }, { tls: { cert: 'PEM' } }, undefined, 'cannot present a client certificate'],
    [{ library }, {}, { primary: 'orders' }, 'cannot use your sentinels'],
    [{}, { tls: { cert: 'PEM' }, path: '/9' }, undefined, 'leave out /9'],
  ];
  for (const [adapter, access, sentinels, message] of cases) {
    expect(() => rejectUnusable(adapter, access, redis.remote, sentinels)).toThrow(message);
  }
});

test('after SIGHUP, with nobody reading, the keys are removed and the prefix is saved', async () => {
  const adapter = join(import.meta.dirname, '../../examples/backends/redis-elector.ts');
  const target = ['--backend', 'redis', '--endpoint', `redis://app:${password}@127.0.0.1:${locked}/9`];
  const watcher = owner(9);
  let key;
  const { record } = await runDiscreetly(
    [...target, '--adapter', adapter, '--workload', 'election', '--set', 'keys=1'],
    {
      async meanwhile(child) {
        await vi.waitFor(async () => expect(([key] = await watcher.keys('*:token'))).not.toEqual([]), 60_000);
        for (const stream of [child.stdout, child.stderr]) stream.destroy();
        child.kill('SIGHUP');
        await once(child, 'exit');
      },
    },
  );
  expect(await watcher.info('keyspace')).not.toContain('keys=');
  expect(record().interrupted).toBe(true);
  expect(key.startsWith(record().prefix)).toBe(true);
});

test("keys that an adapter prefixed are removed from etcd, among more than a page of the user's", async () => {
  const port = await servers.etcd();
  const { address, prefix, close } = await visit({ backend: 'etcd', endpoint: [`127.0.0.1:${port}`] });
  const [adapter, admin] = [address, `127.0.0.1:${port}`].map((hosts) => new Etcd3({ hosts }));
  onTestFinished(() => [adapter, admin].forEach((one) => one.close()));
  const hundred = (from) =>
    Array.from({ length: 100 }, (_, at) => ({ request_put: { key: Buffer.from(`a${from + at}`) } }));
  for (let from = 0; from < 5100; from += 100) await admin.kv.txn({ success: hundred(from) });
  await adapter.put(`election/${prefix}a`).value('x');
  expect(await close()).toMatch(/^removed the keys/);
  expect(Number(await admin.getAll().count())).toBe(5100);
});
