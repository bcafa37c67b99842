// What Nacos itself does, asked over bare HTTP. The adapter relies on these facts, and docs/results/stores.md lists them.
// For a release before 2.3: NACOS_UNDER_TEST=$(scripts/fetch-nacos.sh 2.2) npx vitest run adapters/nacos/facts
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { beforeEach, describe, expect, test } from 'vitest';
import { scratch } from '../../testing/cli.ts';
import { md5 } from './config-api.ts';
import { builds, nacos2, nacos3 } from './testing/builds.ts';
import { useNacos } from './testing/server.ts';

const patiently = { timeout: 30_000 };

/** Whether a race comes out a certain way in one of so many rounds. */
async function ever(rounds, happens) {
  for (let round = 0; round < rounds; round++) if (await happens(round)) return true;
  return false;
}

describe.each(builds(nacos2, nacos3))('$name', (build) => {
  const server = useNacos(build, { settings: { 'nacos.config.derby.ops.enabled': true } });
  const v1 = '/v1/cs/configs';
  let http, v3, hasCas, path;

  beforeEach(async () => {
    http = await server.http();
    v3 = server.since('3');
    hasCas = server.since('2.3');
    path = v3 ? '/v3/admin/cs/config' : v1;
  });

  const named = (dataId, group = 'fencepost') => ({
    dataId,
    group,
    groupName: group,
    tenant: 'fencepost',
    namespaceId: 'fencepost',
  });
  const publish = (dataId, content, headers) => http('POST', path, { ...named(dataId), content }, headers);
  const cas = (dataId, expected, content) => publish(dataId, content, { casMd5: md5(expected) });
  const remove = (dataId) => http('DELETE', path, named(dataId));
  const cached = (dataId) => http('GET', v1, named(dataId));
  const done = ({ status, body }) => status === 200 && /^true$|"data":true/.test(body);
  async function stored(...name) {
    const { status, body } = await http('GET', path, { ...named(...name), show: 'all' });
    if (status !== 200) return null;
    return (v3 ? JSON.parse(body).data?.content : body && JSON.parse(body).content) || null;
  }

  test('casMd5 counts as a header, from 2.3 on, and never as a parameter', async () => {
    await publish('header', 'one');
    expect(done(await cas('header', 'other', 'two'))).toBe(!hasCas);
    expect(await stored('header')).toBe(hasCas ? 'one' : 'two');

    expect(done(await http('POST', path, { ...named('header'), content: 'three', casMd5: md5('other') }))).toBe(true);
    expect(await stored('header')).toBe('three');
  });

  test('a blank casMd5 writes unconditionally', async () => {
    await publish('blank', 'one');
    expect(done(await publish('blank', 'two', { casMd5: '' }))).toBe(true);
    expect(await stored('blank')).toBe('two');
  });

  test('a stale CAS brings a deleted key back', async () => {
    await publish('deleted', 'one');
    await remove('deleted');
    expect(await stored('deleted')).toBe(null);
    expect(done(await cas('deleted', 'one', 'revived'))).toBe(true);
    expect(await stored('deleted')).toBe('revived');
  });

  test('the loser of concurrent creates is told that it won, before 3.1', async () => {
    const mended = server.since('3.1');
    const twoWon = await ever(mended ? 50 : 1000, async (round) => {
      const replies = await Promise.all(['a', 'b', 'c', 'd'].map((name) => cas(`create-${round}`, '', name)));
      return replies.filter(done).length > 1;
    });
    expect(twoWon).toBe(!mended);
  });

  test('concurrent CASes of a key that exists have one winner, from 2.3 on', async () => {
    const winners = [];
    for (let round = 0; round < 20; round++) {
      await publish('swap', `start-${round}`);
      const replies = await Promise.all(['a', 'b', 'c', 'd'].map((name) => cas('swap', `start-${round}`, name)));
      winners.push(replies.filter(done).length);
    }
    expect(Math.max(...winners)).toBe(hasCas ? 1 : 4);
  });

  test('a mismatch is HTTP 500 with "Cas publish fail", from 2.3 on', async () => {
    await publish('mismatch', 'one');
    const { status, body } = await cas('mismatch', 'other', 'two');
    expect([status, body.includes('Cas publish fail')]).toEqual(hasCas ? [500, true] : [200, false]);
    if (!v3) return;
    expect(JSON.parse(body).code).toBe(20005);
    const old = await http('POST', v1, { ...named('mismatch'), content: 'two' }, { casMd5: md5('other') });
    expect([old.status, old.body]).toEqual([500, 'false']);
  });

  test('the Java client is told that a CAS with a wrong MD5 succeeded, before 2.3', async (context) => {
    nacos3.needed(context);
    await publish('grpc', 'one');
    const { connection } = await server.connect();
    const { host, port } = connection.route(connection.endpoints[0]);
    const jvm = ['-XX:TieredStopAtLevel=1', `-Duser.home=${scratch()}`, '-cp', `${nacos3.home}/target/lib/*`];
    const program = fileURLToPath(new URL('testing/PublishCas.java', import.meta.url));
    const { stdout } = await execa({
      timeout: 90_000,
    })`java ${jvm} ${program} ${host}:${port} grpc two ${md5('other')}`;
    expect(stdout).toContain(`answer ${!hasCas}`);
    expect(await stored('grpc')).toBe('one');
  });

  test('blank content is refused with 400', async () => {
    const refusals = server.since('2.3') ? [400] : [400, 500];
    for (const content of ['', ' \n']) expect(refusals).toContain((await publish('empty', content)).status);
    expect(await stored('empty')).toBe(null);
  });

  test('a delete succeeds whether or not the key exists', async () => {
    expect(done(await remove('never'))).toBe(true);
  });

  test('a CAS in the public namespace writes two rows, from 3 on', async () => {
    const form = { ...named('twice'), tenant: '', namespaceId: 'public', content: 'one' };
    expect(done(await http('POST', path, form, { casMd5: md5('') }))).toBe(true);
    const sql = "select tenant_id from config_info where data_id = 'twice' order by tenant_id";
    const { body } = await http('GET', v3 ? '/v3/admin/cs/ops/derby' : '/v1/cs/ops/derby', { sql });
    expect(JSON.parse(body).data.map((row) => row.TENANT_ID)).toEqual(v3 ? ['', 'public'] : ['']);
  });

  test('keys allow letters, digits and _-.: only, 255 in a dataId and 128 in a group', async () => {
    async function keeps(...name) {
      await http('POST', path, { ...named(...name), content: 'one' });
      return (await stored(...name)) === 'one';
    }
    expect(await keeps('aZ9_-.:')).toBe(true);
    expect(await keeps('a/b')).toBe(false);
    expect(await keeps('a#b')).toBe(false);
    expect(await keeps('键')).toBe(!server.since('2.3'));
    expect(await keeps('a'.repeat(255))).toBe(true);
    expect(await keeps('a'.repeat(256))).toBe(false);
    expect(await keeps('a', 'g'.repeat(128))).toBe(true);
    expect(await keeps('a', 'g'.repeat(129))).toBe(false);
  });

  test('a write that the database refused is acknowledged, before 3.1', async () => {
    expect(done(await publish('b'.repeat(256), 'one'))).toBe(!server.since('3.1'));
    expect(await stored('b'.repeat(256))).toBe(null);
  });

  test('the ordinary read can miss a write that was acknowledged, from 2.3 on', async () => {
    expect((await cached('stale')).status).toBe(404);
    await publish('stale', 'first');
    await expect.poll(async () => (await cached('stale')).body, patiently).toBe('first');
    const missed = await ever(server.since('2.3') ? 1000 : 100, async (round) => {
      await publish('stale', `v${round}`);
      const { status, body } = await cached('stale');
      return status === 200 && body !== `v${round}`;
    });
    expect(missed).toBe(server.since('2.3'));
  });

  test('a read of the database sees every write that was acknowledged', async () => {
    for (let round = 0; round < 100; round++) {
      await publish('fresh', `v${round}`);
      expect(await stored('fresh')).toBe(`v${round}`);
    }
  });
});
