import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { canStartEngine, needsEngine, startEngine } from '../../cluster/containers/testing/engine.ts';
import { importImage, standIns } from '../../cluster/containers/testing/stand-ins.ts';
import { jsonLines } from '../../testing/cli.ts';

let engine;
const image = {
  name: 'scheduler:1',
  programs: { '/bin/busybox': 'busybox', '/bin/redis-cli': 'redis-cli' },
  applets: ['sh', 'sleep', 'hostname', 'nc', 'cat', 'rm', 'touch'],
};

beforeAll(async () => {
  if (!canStartEngine) return;
  engine = await startEngine();
  await Promise.all([standIns.redis, standIns.alpine, image].map((one) => importImage(engine, one)));
});
afterAll(() => engine?.stop());
beforeEach(needsEngine);

// It never renews its lease, and never steps down.
const script = `
  nc -ll -p 7000 -e hostname &
  echo "outside: $(nc -w 1 "$OUTSIDE" 7001 </dev/null 2>/dev/null), allowed: $(nc -w 1 "$OUTSIDE" 7002 </dev/null)"
  until redis-cli -u "redis://$ENDPOINT" set "$KEY" "$CLIENT" nx px "$TTL_MS" | { read -r reply; [ "$reply" = OK ]; }; do
    sleep 0.2
  done
  touch "$CLIENT_DIR/leads"
  while sleep 0.1; do echo "$(cat "$CLIENT_DIR/greeting") from $(hostname) to $(nc "$PEERS" 7000 </dev/null 2>/dev/null)"; done`;

test('a program runs in its image, reaches its store and its peers and nothing else, and leaves nothing', async () => {
  const folder = join(engine.root, 'home', 'program');
  mkdirSync(folder);
  writeFileSync(join(folder, 'scheduler.sh'), script);
  const file = {
    image: image.name,
    'ttl-ms': 1000,
    setup: 'echo hello > "$CLIENT_DIR/greeting"',
    start: 'rm -f "$CLIENT_DIR/leads"; exec sh scheduler.sh',
    leads: 'test -e "$CLIENT_DIR/leads"',
  };
  writeFileSync(join(folder, 'program.yaml'), JSON.stringify(file));
  const faults = [{ fault: 'client-pause', on: ['c0'], when: { f: 'leads' }, within: '60s', hold: '0.1ttl' }];
  writeFileSync(
    join(folder, 'scenario.yaml'),
    JSON.stringify({ workload: 'election', clients: 2, duration: '1s', faults }),
  );
  // Two servers beside the engine, at the address of its default bridge.
  const outside = (
    await engine.docker(['network', 'inspect', 'bridge', '-f', '{{(index .IPAM.Config 0).Subnet}}'])
  ).stdout.replace(/0\/\d+$/, '1');
  const servers = engine.node([
    '-e',
    "for (const port of [7001, 7002]) net.createServer((socket) => socket.end('reached')).listen(port)",
  ]);
  onTestFinished(() => void servers.kill());
  const flags =
    '--backend redis --program program/program.yaml --scenario program/scenario.yaml --set failover-ms=100 --seed 1 --out runs --json';
  const { stdout, stderr, exitCode } = await engine.fencepost([
    'run',
    ...flags.split(' '),
    '--set',
    `outside=${outside}`,
    '--allow',
    `${outside}:7002`,
  ]);
  expect(exitCode, stdout + stderr).toBe(1);
  const [{ host, guarantees }] = jsonLines(stdout);
  expect([host, guarantees[0]]).toEqual(['containers', { name: 'one-leader', status: 'broken' }]);

  const read = (path) => readFileSync(join(engine.root, 'home/runs/latest', path), 'utf8');
  expect(JSON.parse(read('run.json')).landed).toHaveProperty('client-pause');
  for (const line of ['outside: , allowed: reached', 'hello from fencepost-c0 to fencepost-c1'])
    expect(read('logs/c0-adapter.log')).toContain(line);
  expect(await engine.leftovers()).toEqual([]);
});
