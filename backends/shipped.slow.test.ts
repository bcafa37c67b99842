import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needsServers, requestFor } from '../runner/testing/runs.ts';
import { resolve } from '../runner/spec/resolve/resolve.ts';
import { resolveBackend } from '../runner/spec/resolve/backend.ts';
import { fencepost, jsonLines, scratch } from '../testing/cli.ts';
import { electionScenario } from '../testing/scenario.ts';
import { zookeeperRelease } from '../testing/zookeeper.ts';

const examples = join(import.meta.dirname, '../examples');

/** Runs an election through the backend's example client, and returns the verdict on each guarantee. */
async function elect(context, name, faults, set, ...more) {
  (await needsServers((await resolveBackend(name, {})).backend))(context);
  const scenario = electionScenario({ clients: 3, duration: '3ttl', set, faults }, context.onTestFinished);
  const target = ['--backend', name, '--adapter', join(examples, name, 'elector.ts')];
  const args = ['run', ...target, '--scenario', scenario, ...more, '--seed', '1'];
  const { stdout, stderr } = await fencepost([...args, '--json', '--out', scratch(context.onTestFinished)]);
  const [run] = jsonLines(stdout);
  expect(run, stderr).toBeDefined();
  return { ...run, status: Object.fromEntries(run.guarantees.map(({ name, status }) => [name, status])) };
}

async function expectOneLeader([name, set, release], context) {
  release?.needed(context);
  const kill = { fault: 'kill', when: { f: 'leads', value: { role: 'leader' } }, within: '10lease', hold: '1.5ttl' };
  const { verdict, status } = await elect(context, name, [kill], set, ...(release?.flags ?? []));
  expect({ verdict, ...status }).toMatchObject({ verdict: 'pass', 'one-leader': 'held', 'rising-tokens': 'held' });
}

// backends/README.md has the command that runs each under every fault, which takes minutes.
test.for([
  ['zookeeper', {}, zookeeperRelease],
  ['kubernetes', { 'ttl-ms': 2000 }],
])('%s keeps one leader when a server is killed', { timeout: 240_000 }, expectOneLeader);

// These servers start without taking both cores.
test.concurrent.for([
  ['postgres', { pgbouncer: 'session', 'ttl-ms': 1000 }],
  ['consul', { 'takeover-ms': 3000, 'ttl-ms': 1500 }],
])('%s keeps one leader when a server is killed', { timeout: 240_000 }, expectOneLeader);

test.concurrent('behind a PgBouncer that pools transactions, an advisory lock has two holders', async (context) => {
  const set = { 'ttl-ms': 1000, pgbouncer: 'transaction', 'pool-size': 1, 'work-ms': 500 };
  expect((await elect(context, 'postgres', [], set)).status['one-leader']).toBe('broken');
});

test.for([
  [{}, 19_000],
  [{ 'ttl-ms': 15_000 }, 45_000],
  [{ 'ttl-ms': 15_000, 'takeover-ms': 31_000 }, 31_000],
])("Consul's takeover grows with the TTL: %o", async ([settings, takeoverMs], context) => {
  (await needsServers((await resolveBackend('consul', {})).backend))(context);
  const adapter = join(examples, 'consul/elector.ts');
  const spec = await resolve(requestFor({ backend: 'consul', adapter, workload: 'election', settings }));
  expect(spec.workloads[0].timing.takeoverMs).toBe(takeoverMs);
});
