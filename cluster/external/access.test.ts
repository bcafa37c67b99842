import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { etcd } from '../../adapters/etcd/backend.ts';
import { redis } from '../../adapters/redis/backend.ts';
import { scratch } from '../../testing/cli.ts';
import { accessOf } from './access.ts';
import { password, refusal } from './testing/visits.ts';
import { remoteTiming } from './testbed.ts';

afterEach(() => vi.unstubAllEnvs());

const typed = (endpoint, more = {}) => accessOf({ endpoint: [endpoint].flat(), ...more }, redis.remote);

function file(content) {
  const path = join(scratch(), 'file');
  writeFileSync(path, content);
  return path;
}

test.for([
  [['a:1', 'b'], 'redis://a:1 redis://b:6379'],
  ['a:1, b:2,', 'redis://a:1 redis://b:2'],
  [' REDISS://A/ ', 'rediss://a:6379'],
  ['redis://a/2,redis://b', 'redis://a:6379/2 redis://b:6379/2'],
  ['[::1]:7', 'redis://[::1]:7'],
  [`redis://:${password}@a,b`, 'redis://a:6379 redis://b:6379 --user :${FENCEPOST_PASSWORD}'],
  [
    `redis://me:${password}@a,redis://me:${password}@b`,
    'redis://a:6379 redis://b:6379 --user me:${FENCEPOST_PASSWORD}',
  ],
  ['redis://Zq7@a', 'redis://a:6379 --user :${FENCEPOST_PASSWORD}'],
])('%j is repeated as %s', ([endpoint, flags]) => {
  const { saved } = typed(endpoint);
  expect([...saved.endpoint, ...(saved.user ? ['--user', saved.user] : [])].join(' ')).toBe(flags);
});

test('a password is the same wherever it comes from', () => {
  const credentials = { user: 'me', password };
  expect(typed(`redis://me:${password}@a`)).toMatchObject({ credentials });
  expect(typed(`redis://me:${encodeURIComponent(password)}@a`)).toMatchObject({ credentials });
  expect(typed('a', { user: `me:${password}` })).toMatchObject({ credentials });
  for (const content of [password, `${password}\n`, `\ufeff${password}\r\n`]) {
    expect(typed('a', { user: 'me', passwordFile: file(content) })).toMatchObject({ credentials });
  }
  vi.stubEnv('FENCEPOST_USER', 'me');
  vi.stubEnv('FENCEPOST_PASSWORD', password);
  expect(typed('a')).toMatchObject({ credentials });
  expect(typed('redis://you:other@a').credentials).toEqual({ user: 'you', password: 'other' });
});

test('what is saved takes the password from the environment, and names the variable if it is missing', () => {
  const { saved } = typed(`redis://:${password}@a`);
  expect(() => accessOf(saved, redis.remote)).toThrow('set FENCEPOST_PASSWORD');
  vi.stubEnv('FENCEPOST_PASSWORD', password);
  expect(accessOf(saved, redis.remote)).toMatchObject({ credentials: { user: '', password }, saved });
});

test('a lone word before @ is a password to Redis, and a user who lacks one to etcd', () => {
  expect(typed('redis://word@a').credentials).toEqual({ user: '', password: 'word' });
  expect(() => accessOf({ endpoint: ['http://word@a'] }, etcd.remote)).toThrow('a user but no password');
});

test.for([
  [{ endpoint: ['redis://me:Zq7'] }, 'address 1 of --endpoint is not HOST:PORT'],
  [{ endpoint: ['127.0.0.1', '127.0.0.1:99999'] }, 'address 2 of --endpoint is not HOST:PORT'],
  [{ endpoint: ['redis://127.0.0.1?password=Zq7'] }, 'is not HOST:PORT'],
  [{ endpoint: ['https://127.0.0.1'] }, 'must start with redis:// or rediss://'],
  [{ endpoint: ['redis://127.0.0.1/Zq7'] }, 'has a path'],
  [{ endpoint: ['127.0.0.1', '127.0.0.1:6379'] }, 'is given twice'],
  [{ endpoint: [''] }, 'is empty'],
  [{ endpoint: ['redis://127.0.0.1:1', 'rediss://127.0.0.1:2'] }, 'differ in their scheme'],
  [{ endpoint: [':Zq7@127.0.0.1:1', ':Zq77@127.0.0.1:2'] }, 'differ in their password'],
  [{ endpoint: ['redis://127.0.0.1:1'], cacert: 'ca.pem' }, 'a certificate needs TLS'],
  [{ cert: 'client.pem' }, '--cert and --key go together'],
  [{ passwordFile: password }, 'cannot read the file named by --password-file (ENOENT)'],
  [{ nodes: 3 }, 'leave them out with --endpoint'],
  [{ backend: undefined }, '--endpoint needs --backend'],
  [{ backend: 'memory' }, '--endpoint needs --backend'],
  [{ endpoint: undefined, user: 'me' }, 'need --endpoint'],
])('%j is refused', async ([request, message]) => {
  expect(await refusal({ backend: 'redis', endpoint: ['127.0.0.1:1'], ...request })).toContain(message);
});

test('files that hold something else are refused', () => {
  expect(() => typed('a', { passwordFile: file('me\nsecret\n') })).toThrow('on one line');
  expect(() => typed('a', { cacert: file('text') })).toThrow('--cacert is not a PEM certificate');
  expect(() => typed('a', { cert: file('text'), key: file('text') })).toThrow('--cert and --key are not');
});

test('timeouts and leases grow with the distance', () => {
  const local = etcd.timing({}, 3);
  expect(remoteTiming(local, 1)).toMatchObject({ timeoutMs: 1000, ttlMs: 2000 });
  expect(remoteTiming(local, 230)).toMatchObject({ timeoutMs: 2300, ttlMs: 5000 });
});
