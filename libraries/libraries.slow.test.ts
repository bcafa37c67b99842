// One library for each language, and two bugs with the release that lacks each. `npm run survey` runs all the rest.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { etcd } from '../adapters/etcd/backend.ts';
import { missingPrograms } from '../adapters/programs.ts';
import { redis } from '../adapters/redis/backend.ts';
import { releaseNamed } from '../runner/libraries/manifest.ts';
import { needsServers } from '../runner/testing/runs.ts';
import { fencepost, jsonLines, scratch } from '../testing/cli.ts';
import { needs } from '../testing/needs.ts';

/** The first run of a release fetches and compiles it. */
const slow = { timeout: 600_000 };

async function runLibrary(context, name, flags) {
  const release = await releaseNamed(name);
  const missing = await missingPrograms(release.toolchain.programs);
  needs(missing[0]?.what, missing.length === 0)(context);
  (await needsServers({ etcd, redis }[release.library.run.backend]))(context);
  const args = [
    'run',
    '--library',
    name,
    ...flags.split(' '),
    '--seed',
    '1',
    '--json',
    '--out',
    scratch(context.onTestFinished),
  ];
  const { stdout, stderr } = await fencepost(args);
  const runs = jsonLines(stdout);
  expect(runs, stderr).toHaveLength(1);
  return runs[0];
}

const anomaliesOf = ({ violations }) => violations.map(({ anomaly }) => anomaly);

/** With so small a budget, a run only learns the lock's requests and tries one episode of each fault. */
const briefly = '--duration 1';

test.for([
  ['etcd3', undefined],
  ['redis-py', undefined],
  ['etcd-concurrency', undefined],
  ['redisson', /^\d\d:\d\d:\d\d\.\d+ .*INFO .*Redisson \d/m],
])('%s keeps one leader without faults', slow, async ([name, logged], context) => {
  const flags = `--nemesis none --nodes 1 --set ttl-ms=2000 ${briefly} --require one-leader`;
  const run = await runLibrary(context, name, flags);
  expect(run).toMatchObject({ gate: 'pass', library: expect.stringContaining(`${name}@`) });
  if (logged) expect(readFileSync(join(run.dir, 'logs/c0-adapter.log'), 'utf8')).toMatch(logged);
});

// These compile nothing and mostly wait.
test.concurrent('redis-semaphore goes on leading while it is cut off', slow, async (context) => {
  const run = await runLibrary(context, 'redis-semaphore', `--nemesis client-cut ${briefly}`);
  expect(anomaliesOf(run)).toContain('cut-off-leader');
  expect(anomaliesOf(run)).not.toContain('two-leaders');
});

// As in the survey, the shards are those of a leader's episodes and of a campaigner's.
test.concurrent.for([
  ['redis-semaphore@5.3.0', 'redis-semaphore@5.3.1', 'unnoticed-loss', '--nemesis client-pause --shard 4/10'],
  ['redlock@5.0.0-beta.2', 'redlock@4.2.0', 'late-grant', '--set renewal=extend --nemesis slow-reply --shard 1/10'],
])('%s has a bug that %s lacks: %s', slow, async ([faulty, sound, symptom, flags], context) => {
  // No server fails here, so a leader needs no long time to notice its loss.
  const store = '--nodes 1 --set failover-ms=1000';
  const { violations } = await runLibrary(context, faulty, `${store} ${flags}`);
  const found = violations.find(({ anomaly }) => anomaly === symptom);
  expect(found).toBeDefined();
  const again = await runLibrary(context, sound, `${store} --scenario ${found.scenario}`);
  expect(anomaliesOf(again)).not.toContain(symptom);
  expect(again.faults).toBeGreaterThan(0);
});
