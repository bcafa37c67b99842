import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { cut } from '../../nemesis/faults/client-cut.ts';
import { losingReplies } from '../../nemesis/faults/lost-reply.ts';
import { NotApplied } from '../contract.ts';
import { nacos } from './backend.ts';
import { builds, nacos2, nacos3 } from './testing/builds.ts';
import { useNacos } from './testing/server.ts';

const patiently = { timeout: 60_000 };
const failure = (operation) => operation.then(expect.unreachable, (error) => error);

describe.each(builds(nacos2, nacos3))('$name', (build) => {
  const server = useNacos(build);

  /** How many writes of a key Nacos has applied, by its own record. */
  async function writesOf(dataId) {
    const http = await server.http();
    const form = { dataId, pageNo: '1', pageSize: '100' };
    const { body } = server.since('3')
      ? await http('GET', '/v3/admin/cs/history/list', { ...form, groupName: 'fencepost', namespaceId: 'fencepost' })
      : await http('GET', '/v1/cs/history', { ...form, search: 'accurate', group: 'fencepost', tenant: 'fencepost' });
    return Number(/"totalCount":(\d+)/.exec(body)[1]);
  }

  test('names its version', () => {
    expect(server.version).toMatch(/^Nacos [23]\.\d+\.\d+/);
  });

  test.each(['fencepost', 'public'])('reads, writes, swaps and deletes in the namespace %s', async (namespace) => {
    const store = await server.store({ namespace });
    expect(await store.get('run/k#1')).toBe(null);
    expect(await store.putIfAbsent('run/k#1', 'one')).toBe(true);
    expect(await store.putIfAbsent('run/k#1', 'late')).toBe(false);
    expect(await store.tryAcquire('run/k#1', null, 'late')).toBe(false);
    expect(await store.tryAcquire('run/k#1', 'other', 'wrong')).toBe(false);
    expect(await store.tryAcquire('run/k#1', 'one', 'two')).toBe(true);
    expect(await store.get('run/k#1')).toBe('two');
    await store.put('run/k#1', 'three');
    expect(await store.getWithPrefix('run/')).toEqual(new Map([['run/k#1', 'three']]));
    expect(await store.delete('run/k#1')).toBe(true);
    expect(await store.get('run/k#1')).toBe(null);
  });

  test.each([{}, { reads: 'cached' }, { client: 'sdk' }])('keeps a value as it is, with %o', async (options) => {
    const store = await server.store(options);
    const key = `text/键🔑/${Object.values(options).join()}`;
    const text = '\ufeff ключ 🔑 "%20+&=\\\r\n\t<a> ';
    expect(await store.get(key)).toBe(null);
    await store.put(key, text);
    await expect.poll(() => store.get(key), patiently).toBe(text);
    expect(await store.tryAcquire(key, text, 'next')).toBe(true);
    await store.delete(key);
    await expect.poll(() => store.get(key), patiently).toBe(null);
  });

  test('a scan finds the keys that start with the prefix and no others', async () => {
    const [writer, store] = [await server.store(), await server.store()];
    const names = ['p', 'p_1', 'px1', 'p%', 'p*', 'P_1', 'p/1', 'p.2f1', 'p键'];
    for (const name of names) await writer.put(`scan/${name}`, `of ${name}`);
    for (const prefix of ['', 'p', 'p_', 'p%', 'p*', 'p.', 'p/', 'P', 'q']) {
      const expected = names.filter((name) => name.startsWith(prefix)).map((name) => [`scan/${name}`, `of ${name}`]);
      expect(await store.getWithPrefix(`scan/${prefix}`)).toEqual(new Map(expected));
    }
  });

  test.each(['http', 'sdk'])('a watch over %s reports each change until it is stopped', async (client) => {
    const [writer, store] = [await server.store({ reads: 'cached' }), await server.store({ client })];
    const [old, fresh] = [`watch/${client}/old`, `watch/${client}/new`];
    await writer.put(old, 'before');
    await expect.poll(() => writer.get(old), patiently).toBe('before');
    const seen = [];
    const stop = await store.watch(`watch/${client}/`, (...change) => seen.push(change));

    await writer.put(`watch/${client}-outside`, 'one');
    const changes = [
      [fresh, 'one'],
      [old, 'two'],
      [fresh, null],
      [fresh, 'three'],
    ];
    for (const [done, [key, value]] of changes.entries()) {
      await (value === null ? writer.delete(key) : writer.put(key, value));
      await expect.poll(() => seen, patiently).toEqual(changes.slice(0, done + 1));
    }

    const successor = vi.fn();
    await store.watch(`watch/${client}/`, successor);
    stop();
    await writer.put(old, 'after');
    await expect.poll(() => successor.mock.calls, patiently).toContainEqual([old, 'after']);
    expect(seen).toEqual(changes);
  });

  test('an empty value is not applied', async () => {
    const store = await server.store();
    await expect(store.put('empty', '')).rejects.toThrow(NotApplied);
    expect(await store.get('empty')).toBe(null);
  });

  test('under lost-reply the server gets a write once, and its outcome is unknown', async () => {
    const store = await server.store();
    await store.put('lost', 'one');
    for (const write of [() => store.tryAcquire('lost', 'one', 'two'), () => store.put('lost', 'three')]) {
      const before = await writesOf('lost');
      const heal = store.link.apply(losingReplies());
      expect(await failure(write())).not.toBeInstanceOf(NotApplied);
      expect(await heal()).toBe(true);
      expect(await writesOf('lost')).toBe(before + 1);
    }
    expect(await store.get('lost')).toBe('three');
  });

  test('a write that times out is unknown, and can still land', async () => {
    const store = await server.store({}, { timeoutMs: 1000 });
    await vi.waitFor(() => store.get('late'), patiently);
    const heal = cut(store.link);
    const error = await failure(store.put('late', 'one'));
    expect([error.name, error.message]).toEqual(['Error', 'no answer within 1000 ms']);
    await heal();
    await expect.poll(() => store.get('late'), patiently).toBe('one');
  });

  test('under lost-reply the SDK silently writes twice', async () => {
    const store = await server.store({ client: 'sdk' });
    store.link.apply(losingReplies());
    await store.put('retried', 'one');
    expect(await writesOf('retried')).toBe(2);
  });

  test('the SDK answers from its snapshot when it is cut off', async () => {
    const [writer, store] = [
      await server.store({ reads: 'cached' }),
      await server.store({ client: 'sdk' }, { timeoutMs: 1000 }),
    ];
    await writer.put('snapshot', 'old');
    await expect.poll(() => store.get('snapshot'), patiently).toBe('old');
    cut(store.link);
    await writer.put('snapshot', 'new');
    await expect.poll(() => writer.get('snapshot'), patiently).toBe('new');
    expect(await store.get('snapshot')).toBe('old');
  });

  // The larger the value, the longer Nacos locks its cache. Three at a time stay below Nacos 3's limit on searches.
  test('a watch starts while its key is being rewritten', async () => {
    const store = await server.store();
    const failures = [];
    const failed = (error) => failures.push(error.message);
    const startAndStop = () => store.watch('rewritten', () => {}).then((stop) => stop(), failed);
    for (let round = 0; round < 20; round++) {
      await store.put('rewritten', `${round} `.repeat(200_000));
      await Promise.all([1, 2, 3].map(() => startAndStop().then(startAndStop)));
    }
    expect(failures).toEqual([]);
  });
});

test('a write to a port where nothing listens is not applied', async () => {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const endpoints = [{ host: '127.0.0.1', port: listener.address().port }];
  listener.close();
  const store = await nacos.connect(
    { endpoints, route: (address) => address, timeoutMs: 30_000 },
    nacos.options.parse({}),
  );
  await expect(store.put('k', 'one')).rejects.toThrow(NotApplied);
  await store.close();
});
