import { writeFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { fencepost, jsonLines, scratch } from '../../testing/cli.ts';
import { NotApplied } from '../contract.ts';
import { nacos } from './backend.ts';
import { link } from './http.ts';
import { builds, nacos2, nacos3 } from './testing/builds.ts';
import { useNacos } from './testing/server.ts';

const credentials = { user: 'nacos', password: 'right &=+ horse' };

/** A key and a certificate, in one PEM text. */
const certify = (address) =>
  execaSync`openssl req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=nacos -addext subjectAltName=IP:${address},IP:127.0.0.1`
    .stdout;

describe.each(builds(nacos2, nacos3))('$name with passwords and TLS', (build) => {
  const tls = { ca: '' };
  const server = useNacos(build, {
    files: ({ host }) => ({ 'server.pem': (tls.ca ||= certify(host)) }),
    settings: {
      'nacos.core.auth.enabled': true,
      'nacos.core.auth.admin.enabled': true,
      'server.ssl.certificate': 'server.pem',
      'server.ssl.certificate-private-key': 'server.pem',
      'server.ssl.key-store-password': '',
    },
    adapt: (recipe) => ({
      ...recipe,
      async ready(cluster) {
        // A new server takes its administrator's password from whoever asks first.
        const node = link({ ...cluster, tls }, cluster.endpoints[0]);
        for (const path of ['/v1/auth/users/admin', '/v3/auth/user/admin']) {
          await node.send({ method: 'POST', path, form: { password: credentials.password } });
        }
        node.close();
        await recipe.ready({ ...cluster, tls, credentials });
      },
      version: (cluster) => recipe.version({ ...cluster, tls, credentials }),
    }),
  });

  async function refusal(options, connection) {
    const store = await server.store(options, { timeoutMs: options.client ? 3000 : 30_000, ...connection });
    return store.put('refused', 'one').then(expect.unreachable, (error) => error);
  }

  test.each(['http', 'sdk'])('the right password lets %s write, read and watch', async (client) => {
    const store = await server.store({ client }, { tls, credentials });
    await store.put(client, 'one');
    const seen = [];
    await store.watch(client, (_, value) => seen.push(value));
    expect(await store.tryAcquire(client, 'one', 'two')).toBe(true);
    await expect.poll(() => seen.at(-1), { timeout: 60_000 }).toBe('two');
    expect(await store.get(client)).toBe('two');
  });

  test('a wrong password is named as the cause and never quoted', async () => {
    const wrong = { tls, credentials: { user: 'nacos', password: 'hunter2' } };
    const error = await refusal({}, wrong);
    expect(error).toBeInstanceOf(NotApplied);
    expect(error.message).toMatch(/^Nacos refused the user name or the password/);
    expect(inspect([error, await refusal({ client: 'sdk' }, wrong)], { depth: 9 })).not.toContain('hunter2');

    const { connection } = await server.connect();
    const recipe = nacos.recipe(nacos.options.parse({}), 1);
    await expect(recipe.ready({ ...connection, ...wrong })).rejects.toThrow(error.message);
    expect(await (await server.store({}, { tls, credentials })).get('refused')).toBe(null);
  });

  async function visit(password) {
    const { connection } = await server.connect();
    const { host, port } = connection.route(connection.endpoints[0]);
    const cwd = scratch();
    writeFileSync(`${cwd}/ca.pem`, tls.ca);
    const flags = `--endpoint https://${host}:${port}/nacos --cacert ca.pem --user nacos --nemesis none --duration 2`;
    const args = `run --backend nacos --workload cas --json ${flags}`.split(' ');
    return fencepost(args, { cwd, env: { FENCEPOST_PASSWORD: password } });
  }

  test('--endpoint runs, and removes its own keys only', async () => {
    const store = await server.store({}, { tls, credentials });
    await store.put('fencepost/another-run/k', 'one');
    const { stdout, stderr } = await visit(credentials.password);
    expect(jsonLines(stdout)[0]?.operations.ok, stderr).toBeGreaterThan(0);
    expect([...(await store.getWithPrefix('fencepost/')).keys()]).toEqual(['fencepost/another-run/k']);
  });

  test('--endpoint with a wrong password exits with 2', async () => {
    const { exitCode, stderr } = await visit('hunter2');
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining('refused the user name or the password')]);
    expect(stderr).not.toContain('hunter2');
  });

  test('a missing password is named as the cause', async () => {
    const error = await refusal({}, { tls });
    expect([error.name, error.message]).toEqual([
      'NotApplied',
      expect.stringMatching(/^Nacos wants a user and a password/),
    ]);
  });

  test('nothing is sent to a server whose certificate is not trusted', async () => {
    const error = await refusal({}, { tls: {}, credentials });
    expect([error.name, error.message]).toEqual(['NotApplied', expect.stringMatching(/self.signed certificate/)]);
  });

  test('nothing is sent to a server whose certificate names another host', async () => {
    const { connection } = await server.connect();
    const endpoints = [{ host: 'other.invalid', port: 8848 }];
    const error = await refusal(
      {},
      { tls, credentials, endpoints, route: () => connection.route(connection.endpoints[0]) },
    );
    expect([error.name, error.message]).toEqual(['NotApplied', expect.stringContaining('does not match')]);
  });
});
