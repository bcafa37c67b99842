// One library for each language, and two bugs with the release that lacks each. `npm run survey` runs all the rest.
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
  expect(runs.length, stderr).toBeGreaterThan(0);
  return { runs, anomalies: runs.flatMap(({ violations }) => violations.map(({ anomaly }) => anomaly)) };
}

test.for(['etcd3', 'redis-py', 'etcd-concurrency', 'redisson'])(
  '%s keeps one leader without faults',
  slow,
  async (name, context) => {
    const { runs } = await runLibrary(
      context,
      name,
      '--nemesis none --nodes 1 --set ttl-ms=2000 --duration 6 --clients 3 --require one-leader',
    );
    expect(runs).toMatchObject([{ gate: 'pass', library: expect.stringContaining(`${name}@`) }]);
  },
);

// These compile nothing and mostly wait.
test.concurrent('redis-semaphore goes on leading while it is cut off', slow, async (context) => {
  const { anomalies } = await runLibrary(context, 'redis-semaphore', '--nemesis client-cut --duration 8 --runs 3');
  expect(anomalies).toContain('cut-off-leader');
  expect(anomalies).not.toContain('two-leaders');
});

test.concurrent.for([
  ['redis-semaphore@5.3.0', 'redis-semaphore@5.3.1', 'unnoticed-loss', '--nemesis client-pause --duration 10'],
  ['redlock@5.0.0-beta.2', 'redlock@4.2.0', 'late-grant', '--set renewal=extend --nemesis slow-reply --duration 8'],
])('%s has a bug that %s lacks: %s', slow, async ([faulty, sound, symptom, flags], context) => {
  // A fault has to hit a short moment, so the faulty side gets a few seeds.
  expect((await runLibrary(context, faulty, `${flags} --runs 3`)).anomalies).toContain(symptom);
  const { runs, anomalies } = await runLibrary(context, sound, flags);
  expect(anomalies).not.toContain(symptom);
  expect(runs[0].faults).toBeGreaterThan(0);
});
