import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { nacos2 } from '../../adapters/nacos/testing/builds.ts';
import { jsonLines } from '../../testing/cli.ts';
import { canStartEngine, needsEngine, startEngine } from './testing/engine.ts';
import { archive, importImage, nacosStandIn, standIns } from './testing/stand-ins.ts';

let engine;
let runs = 0;
const patiently = { timeout: 60_000, interval: 200 };

beforeAll(async () => {
  if (!canStartEngine) return;
  engine = await startEngine();
  await Promise.all(Object.values(standIns).map((image) => importImage(engine, image)));
});
afterAll(() => engine?.stop());
beforeEach(needsEngine);
afterEach(async () => engine && expect(await engine.leftovers()).toEqual([]));

/** Starts `fencepost run` as a user who has only Node and the engine's socket. */
function run(flags, options) {
  const out = join(engine.root, 'home', `runs-${++runs}`);
  const child = engine.fencepost(['run', ...flags.split(' '), '--seed', '1', '--out', out, '--json'], options);
  const read = (file) => (existsSync(join(out, 'latest', file)) ? readFileSync(join(out, 'latest', file), 'utf8') : '');
  return { child, read, until: (text) => vi.waitFor(() => expect(read('history.jsonl')).toContain(text), patiently) };
}

const brief = '--backend redis --nodes 1 --workload cas --nemesis none --duration 0.5';
const long = '--backend redis --nodes 1 --workload cas --nemesis pause --duration 100';

test('auto falls back to containers, builds the sidecar, and partitions and pauses Redis', async () => {
  const { child, read } = run('--backend redis --workload cas --nemesis partition,pause --duration 12');
  const { stdout, stderr, exitCode } = await child;
  expect(stderr).toContain('redis runs on the containers host');
  expect(stderr).toContain('building the image fencepost-sidecar:');
  // A failover may lose writes, so either verdict is right.
  expect([0, 1]).toContain(exitCode);
  expect(jsonLines(stdout)).toMatchObject([{ host: 'containers' }]);
  const { landed, operations, server } = JSON.parse(read('run.json'));
  expect(Object.keys(landed).sort()).toEqual(['partition', 'pause']);
  expect(operations.ok).toBeGreaterThan(50);
  expect(server).toMatch(/^(Redis|Valkey) \d/);
  expect(read('logs/n1-sentinel.log')).toMatch(/\+sdown/);
});

test('etcd, from an image without a shell, keeps its data and its mapped port over a kill', async () => {
  const { child, read } = run('--backend etcd --nodes 1 --host containers --workload cas --nemesis kill --duration 4');
  expect(await child).toMatchObject({ exitCode: 0 });
  const events = jsonLines(read('history.jsonl'));
  const restart = events.findIndex(({ f, value }) => f === 'stop' && value.landed);
  expect(restart).toBeGreaterThan(0);
  expect(events.slice(restart).some(({ type }) => type === 'ok')).toBe(true);
});

test('a backend file runs its commands in its image without root, and pause and kill reach a forked child', async () => {
  const programs = { '/bin/busybox': 'busybox', '/bin/redis-server': 'redis-server' };
  await importImage(engine, { name: 'own-store:1', programs, applets: ['sh', 'cat', 'id', 'setsid', 'sleep'] });
  const file = join(engine.root, 'home/store.yaml');
  writeFileSync(
    file,
    `name: own
ports: [6379]
image: own-store:1
setup: id -u > user
start: |
  echo "node $NODE_ID as $(cat user) and $(id -u), $WORD"
  (setsid redis-server --protected-mode no --appendonly yes --appendfsync always &)
  sleep 1000
ready: test -d appendonlydir
timing: { ttl-ms: 500, election-ms: 500 }`,
  );
  const adapter = join(engine.root, 'checkout/clients/testing/redis-adapter.ts');
  const flags = `--backend ${file} --adapter ${adapter} --set word=$(id) --workload cas --nemesis pause,kill,data-loss`;
  const { child, read } = run(`${flags} --duration 9`);
  const { exitCode, stderr } = await child;
  expect(exitCode, stderr).toBe(1);
  expect(Object.keys(JSON.parse(read('run.json')).landed).sort()).toEqual(['data-loss', 'kill', 'pause']);
  expect(read('logs/n1-own.log')).toContain('node 1 as 65534 and 65534, $(id)');
  // A child that outlived the kill would still hold the port.
  expect(read('logs/n1-own.log').match(/Ready to accept/g).length).toBeGreaterThanOrEqual(3);
});

test('Nacos serves through its mapped port, before and after a pause', { timeout: 300_000 }, async (context) => {
  nacos2.needed(context);
  await importImage(engine, await nacosStandIn(nacos2.home));
  const { child, read } = run('--backend nacos --host containers --workload watch --nemesis pause --duration 6');
  const { exitCode, stderr } = await child;
  expect(exitCode, stderr).toBe(0);
  expect(JSON.parse(read('run.json'))).toMatchObject({ host: 'containers', server: 'Nacos 2.5.0-xuxiaowei' });
});

test('ports are mapped to the loopback only, and Ctrl-C during a pause ends with a verdict', async () => {
  const { child, until } = run(long);
  await until('"f":"start"');
  const { stdout: ports } = await engine.docker(['ps', '--format', '{{.Ports}}']);
  expect(ports.trim()).toMatch(/^127\.0\.0\.1:\d+->6379\/tcp$/);
  child.kill('SIGINT');
  expect(jsonLines((await child).stdout)).toHaveLength(1);
});

test('nothing is left after kill -9 during a pause', async () => {
  const { child } = run(long);
  const paused = ['ps', '--quiet', '--filter', 'status=paused'];
  await vi.waitFor(async () => expect((await engine.docker(paused)).stdout).not.toBe(''), patiently);
  child.kill('SIGKILL');
  await vi.waitFor(async () => expect(await engine.leftovers()).toEqual([]), patiently);
});

test('if the sweeper is killed too, the servers stop at once and the next run removes the rest', async () => {
  const { child, until } = run('--backend redis --nodes 1 --workload cas --nemesis none --duration 100');
  await until('"ok"');
  const children = readdirSync(`/proc/${child.pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${child.pid}/task/${task}/children`, 'utf8').match(/[1-9]\d*/g) ?? [],
  );
  expect(children).toHaveLength(1);
  process.kill(Number(children[0]), 'SIGKILL');
  child.kill('SIGKILL');
  await vi.waitFor(async () => expect((await engine.docker(['ps', '--quiet'])).stdout).toBe(''), patiently);
  expect(await engine.leftovers()).not.toEqual([]);
  expect(await run(brief).child).toMatchObject({ exitCode: 0 });
});

test('a first pull from a mirror shows its progress, the image may have its own user, and an image that does not exist is named', async () => {
  const program = join(engine.root, 'checkout/cluster/containers/testing/registry.js');
  const registry = engine.node([program, '1'], { input: await archive(standIns.redis) });
  onTestFinished(() => void registry.kill());
  const address = String(await once(registry.stdout, 'data')).trim();

  const mirrored = { TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX: `${address}/slow`, FENCEPOST_REDIS_IMAGE: 'server:1' };
  const pulled = await run(brief, { env: mirrored }).child;
  expect(pulled.stderr).toMatch(/pulling \S+slow\/server:1: [\d.]+ of [\d.]+ MB/);
  expect(pulled.exitCode).toBe(0);

  const absent = await run(brief, { env: { FENCEPOST_REDIS_IMAGE: `${address}/absent:1` } }).child;
  expect(absent.stderr).toMatch(/cannot pull the image \S+absent:1 \(.*manifest unknown.*FENCEPOST_REDIS_IMAGE/);
  expect(absent.exitCode).toBe(2);
});

test.for([
  [
    'an image without the server',
    { FENCEPOST_REDIS_IMAGE: standIns.etcd.name },
    /cannot start redis-server from the image/,
  ],
  ['a sidecar without nft', { FENCEPOST_SIDECAR_IMAGE: standIns.alpine.name }, /nft failed in the sidecar/],
])('%s is exit 2', async ([, env, message]) => {
  const { stderr, exitCode } = await run('--backend redis --workload cas', { env }).child;
  expect(stderr).toMatch(message);
  expect(exitCode).toBe(2);
});

test('a user who may not open the socket is told so', async () => {
  const { stderr, exitCode } = await run(`${brief} --host containers`, { user: '65533' }).child;
  expect(stderr).toMatch(/this user may not open the socket.*usermod/);
  expect(exitCode).toBe(2);
});

test('doctor tells of the memory and the image', async () => {
  const { stdout } = await engine.fencepost(['doctor'], { env: { FENCEPOST_ETCD_IMAGE: 'other:1' } });
  expect(stdout).toMatch(
    /✓ etcd on the containers host\n.*for 5 nodes, where the engine has .* GiB\n.*other:1, which the first run pulls/,
  );
});

test('overlapping partitions, an outage, lost data and reset connections all land in containers', async () => {
  const nemesis = 'partition+partition,outage,data-loss,connection-reset';
  const { child, read } = run(
    `--backend redis --host containers --workload cas --nemesis ${nemesis} --clients 3 --duration 12`,
  );
  // Redis loses writes under these, so either verdict is right.
  expect([0, 1]).toContain((await child).exitCode);
  const { landed, reasons } = JSON.parse(read('run.json'));
  expect([landed, reasons]).toEqual([{ partition: 2, outage: 1, 'data-loss': 1, 'connection-reset': 1 }, []]);
});
