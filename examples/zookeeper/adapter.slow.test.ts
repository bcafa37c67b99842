import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { gate, withStatus } from '../testing/gate.ts';

const jar = '/usr/share/java/zookeeper.jar';

beforeEach(needs("Debian's package zookeeper", existsSync(jar)));

/** Answers the address at once, since the client waits for the server. */
async function startZooKeeper() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');

  const config = join(scratch(), 'zoo.cfg');
  const settings = [`dataDir=${scratch()}`, 'clientPortAddress=127.0.0.1', `clientPort=${port}`];
  writeFileSync(config, [...settings, 'admin.enableServer=false', 'forceSync=no'].join('\n'));
  const main = 'org.apache.zookeeper.server.ZooKeeperServerMain';
  const server = execa('java', ['-Xmx128m', '-XX:TieredStopAtLevel=1', '-cp', jar, main, config], { reject: false });
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await server;
  });
  return `127.0.0.1:${port}`;
}

test('the ZooKeeper adapter passes the suite', async () => {
  const adapter = ['--adapter', join(import.meta.dirname, 'adapter.ts'), '--set', `servers=${await startZooKeeper()}`];
  const { exitCode, runs, output } = await gate([...adapter, '--clients', '5', '--duration', '3']);
  expect(exitCode, output).toBe(0);
  expect(withStatus('held', runs['contract none'])).toHaveLength(11);
  expect(runs['cas client-pause'].verdict).toBe('pass');
  expect(runs['ownership client-pause'].verdict).toBe('pass');
});
