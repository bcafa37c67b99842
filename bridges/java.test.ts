import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { NotApplied } from '../adapters/contract.ts';
import { asCommand } from '../adapters/custom/command.ts';
import { Supervised } from '../adapters/custom/supervised.ts';
import { newFolder } from '../adapters/custom/testing/run-cli.ts';
import { missingPrograms } from '../adapters/programs.ts';
import { needs } from '../testing/needs.ts';

const hasJdk = (await missingPrograms({ javac: 'default-jdk-headless' })).length === 0;
const classes = newFolder();

beforeEach(needs('a JDK', hasJdk));
beforeAll(async () => {
  const sources = ['FencepostBridge.java', 'testing/MapStore.java'].map((file) => join(import.meta.dirname, file));
  if (hasJdk) await execa('javac', ['--release', '8', '-encoding', 'UTF-8', '-d', classes, ...sources]);
});

async function start(options = {}) {
  const launcher = asCommand(`java -Xmx64m -XX:TieredStopAtLevel=1 -cp "${classes}" MapStore`);
  const log = [];
  const limits = { startupMs: 60_000, hangMs: 60_000 };
  const adapter = new Supervised(launcher, { endpoints: [], routes: {}, options }, limits, (text) => log.push(text));
  const store = await adapter.start(new AbortController().signal);
  onTestFinished(() => adapter.close());
  return { store, log, malfunction: adapter.malfunction };
}

test('keys and values cross unchanged, and a logger does no harm', async () => {
  const { store, log } = await start();
  const text = ' 键 🔑 \ud800 "\\/\b\f\n\r\t\0\u2028 {"fencepost":1} ';
  expect(await store.get(text)).toBeNull();
  expect(await store.putIfAbsent(text, '')).toBe(true);
  expect(await store.tryAcquire(text, null, 'late')).toBe(false);
  expect(await store.tryAcquire(text, '', text)).toBe(true);
  expect(await store.get(text)).toBe(text);
  await store.put('__proto__', 'x');
  expect(await store.getWithPrefix('_')).toEqual(new Map([['__proto__', 'x']]));
  expect([await store.delete(text), await store.delete(text)]).toEqual([true, false]);
  await vi.waitFor(() => expect(log.join('')).toMatch(/^(a logger on standard output\n)+$/), 30_000);
});

test('a watch reports changes until it is ended', async () => {
  const { store } = await start();
  const changes = [];
  const unwatch = await store.watch('a', (...change) => changes.push(change));
  await store.put('a1', 'one');
  await store.put('b1', 'other');
  await store.delete('a1');
  unwatch();
  await store.put('a2', 'two');
  expect(changes).toEqual([
    ['a1', 'one'],
    ['a1', null],
  ]);
});

test('a token past 2^53 is not rounded', async () => {
  const { store } = await start();
  expect(await store.acquire('p', 'a', 1500)).toEqual({ token: String(2n ** 63n - 1001n) });
  expect(await store.acquire('p', 'b', 1500)).toBeNull();
  expect([await store.heartbeat('p', 'a', 1500), await store.heartbeat('p', 'b', 1500)]).toEqual([true, false]);
});

test('only NotApplied says that nothing happened', async () => {
  await expect((await start({ act: 'refuse' })).store.get('k')).rejects.toThrow(NotApplied);
  const error = await (await start({ act: 'fail' })).store.get('k').catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'Error', message: 'java.lang.IllegalStateException: timed out' });
});

test.for([
  ['bytes', /answered get\('k'\) with \[ 'byte\[\]' \]; expected a string/],
  ['background', /exited with code 1 .*renewal failed/],
])('%s is a malfunction', async ([act, message]) => {
  const { store, malfunction } = await start({ act });
  await store.get('k').catch(() => {});
  await vi.waitFor(() => expect(malfunction.reason?.message).toMatch(message), 30_000);
});
