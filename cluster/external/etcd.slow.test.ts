import { readFileSync } from 'node:fs';
import { beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { dial } from '../../adapters/etcd/client.ts';
import { missingPrograms } from '../../adapters/programs.ts';
import { needs } from '../../testing/needs.ts';
import { etcd } from '../../adapters/etcd/backend.ts';
import { measureTiming } from './testbed.ts';
import { authority } from './testing/certificates.ts';
import { freePort, useServers } from './testing/servers.ts';
import { password, refusal, runDiscreetly } from './testing/visits.ts';

const present = (await missingPrograms({ etcd: 'etcd-server', openssl: 'openssl' })).length === 0;
beforeEach(needs('etcd and openssl', present));

const servers = useServers();
let issue, files, stranger, secure, plain, other;

function clientOf(port, more) {
  const member = { host: 'localhost', port };
  return dial({ endpoints: [member], route: () => ({ host: '127.0.0.1', port }), timeoutMs: 30_000, ...more }, member);
}
const pem = () =>
  Object.fromEntries(
    Object.entries({ ca: files.cacert, cert: files.cert, key: files.key }).map(([name, path]) => [
      name,
      readFileSync(path, 'utf8'),
    ]),
  );

async function keysOf(port, more) {
  const client = clientOf(port, more);
  onTestFinished(() => client.close());
  return client.getAll().keys();
}
const secureKeys = () => keysOf(secure, { tls: pem(), credentials: { user: 'root', password: 'root' } });

beforeAll(async () => {
  if (!present) return;
  const ours = authority(servers.folder, 'ours');
  const { ca } = ours;
  issue = ours.issue;
  stranger = authority(servers.folder, 'theirs').ca;
  files = { cacert: ca, ...issue('client', 'DNS:client') };
  // The proxy's address, 127.0.0.1, is not among the names.
  [secure, plain, other] = await Promise.all([
    servers.etcd({ ca, ...issue('server', 'DNS:localhost') }),
    servers.etcd(),
    servers.etcd(),
  ]);

  const admin = clientOf(secure, { tls: pem() });
  await admin.put('fencepost/of-another-run').value('x');
  await (await admin.user('root').create('root')).addRole(await admin.role('root').create());
  const role = await admin.role('guest').create();
  await role.grant({ permission: 'Readwrite', range: admin.range({ prefix: 'fencepost/' }) });
  await (await admin.user('guest').create(password)).addRole(role);
  await admin.user('outsider').create(password);
  await admin.auth.authEnable();
  admin.close();
});

const tlsFlags = () => ['--cacert', files.cacert, '--cert', files.cert, '--key', files.key];

test('the suite passes over TLS, for a user with rights to the prefix alone, and leaves no key', async () => {
  const endpoint = `https://guest:${password}@localhost:${secure}`;
  const flags = ['--endpoint', endpoint, ...tlsFlags(), '--nemesis', 'lost-reply', '--duration', '2', '--json'];
  const { stdout, exitCode } = await runDiscreetly(['--backend', 'etcd', ...flags]);
  expect(stdout).toContain('"host":"external"');
  expect(exitCode, stdout).toBe(0);
  expect(await secureKeys()).toEqual(['fencepost/of-another-run']);
});

test('Ctrl-C leaves no key, and the command that repeats the run works', async () => {
  const env = { FENCEPOST_PASSWORD: password };
  const flags = ['--endpoint', `localhost:${secure}`, '--user', 'guest', ...tlsFlags(), '--workload', 'cas'];
  const { record } = await runDiscreetly(['--backend', 'etcd', ...flags, '--nemesis', 'none', '--duration', '100'], {
    env,
    async meanwhile(child) {
      await vi.waitFor(async () => expect((await secureKeys()).length).toBeGreaterThan(1), {
        timeout: 60_000,
        interval: 200,
      });
      child.kill('SIGINT');
    },
  });
  expect(record()).toMatchObject({ interrupted: true });
  expect(await secureKeys()).toEqual(['fencepost/of-another-run']);
  expect(await runDiscreetly([...record().command.slice(1), '--duration', '0.5'], { env })).toMatchObject({
    exitCode: 0,
  });
});

test('a wrong password is exit 2', async () => {
  const flags = ['--endpoint', `https://guest:${password}x@localhost:${secure}`, ...tlsFlags()];
  const { stderr, exitCode } = await runDiscreetly(['--backend', 'etcd', ...flags]);
  expect(stderr).toBe(`fencepost: localhost:${secure} refused the user name or the password`);
  expect(exitCode).toBe(2);
});

test('a fault of the servers is exit 2', async () => {
  const { stderr, exitCode } = await runDiscreetly([
    '--backend',
    'etcd',
    '--endpoint',
    `127.0.0.1:${plain}`,
    '--nemesis',
    'kill',
  ]);
  expect(stderr).toContain('never disturbs the servers behind --endpoint');
  expect(exitCode).toBe(2);
});

test('whatever else is amiss is named', async () => {
  const sound = { backend: 'etcd', endpoint: [`localhost:${secure}`], user: `guest:${password}`, ...files };
  const open = (...ports) => ({ backend: 'etcd', endpoint: ports.map((port) => `127.0.0.1:${port}`) });
  const cases = [
    [sound, 'it was accepted'],
    [{ ...sound, endpoint: [`127.0.0.1:${secure}`] }, "does not match certificate's altnames"],
    [{ ...sound, cacert: stranger }, 'name that authority with --cacert'],
    [{ ...sound, cert: undefined, key: undefined }, 'wants a client certificate'],
    [{ ...sound, user: `outsider:${password}` }, 'does not let this user read and write'],
    [{ ...sound, user: `:${password}` }, 'give --user'],
    [open(secure), 'if it speaks TLS, write https://'],
    [{ ...open(plain), cacert: files.cacert }, /(does|it) (it|does not) speak TLS/],
    [{ ...open(plain), user: `guest:${password}` }, 'has no users'],
    [open(plain, other), 'belong to different clusters'],
    [open(plain, await freePort()), 'nothing listens there'],
  ];
  for (const [request, message] of cases) expect.soft(await refusal(request)).toMatch(message);
});

test('a certificate may name an IP address, and Node has nothing to warn of', async () => {
  const port = await servers.etcd({ ca: files.cacert, ...issue('numbered', 'IP:127.0.0.1') });
  const flags = ['--endpoint', `127.0.0.1:${port}`, ...tlsFlags(), '--workload', 'cas', '--nemesis', 'client-cut'];
  const { stderr, exitCode } = await runDiscreetly(['--backend', 'etcd', ...flags, '--duration', '2']);
  expect(stderr).toMatch(
    /^using etcd [\d.]+, with keys under fencepost\/\w+\/\nremoved the keys under fencepost\/\w+\/$/,
  );
  expect(exitCode).toBe(0);
});

test('the client itself holds the server to its name', async () => {
  const route = () => ({ host: '127.0.0.1', port: secure });
  for (const host of ['elsewhere.test', '127.0.0.2']) {
    const client = dial({ endpoints: [], route, timeoutMs: 30_000, tls: pem() }, { host, port: secure });
    onTestFinished(() => client.close());
    await expect(client.get('key').string()).rejects.toThrow("does not match certificate's altnames");
  }
});

test('a run asks for no shorter a lease than the cluster grants', async () => {
  const timingAt = (port) => measureTiming(etcd, etcd.options.parse({}), { endpoints: [{ host: '127.0.0.1', port }] });
  const slowToElect = await servers.etcd(undefined, ['--election-timeout=4000']);
  expect(await timingAt(slowToElect)).toMatchObject({ ttlMs: 6000, takeoverMs: 6000 });
  expect((await timingAt(plain)).takeoverMs).toBeUndefined();
});
