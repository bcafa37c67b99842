// One library for each language, and two bugs with the release that lacks each. `npm run survey` runs all the rest.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { etcd } from '../adapters/etcd/backend.ts';
import { missingPrograms } from '../adapters/programs.ts';
import { redis } from '../adapters/redis/backend.ts';
import { built, unobserved } from '../runner/libraries/cache.ts';
import { releaseNamed } from '../runner/libraries/manifest.ts';
import { needsServers } from '../runner/testing/runs.ts';
import { fencepost, jsonLines, scratch } from '../testing/cli.ts';
import { needs } from '../testing/needs.ts';

/** The first run of a release fetches and compiles it. */
const slow = { timeout: 600_000 };

/** Builds all the releases that can be built here. Runs mostly wait, but a compiler beside them would stall them. */
function buildOnce(names) {
  let building;
  const build = async (name) => built(await releaseNamed(name), unobserved);
  return () => (building ??= Promise.allSettled(names.map(build)));
}

async function runLibrary(context, name, flags, scenario) {
  const release = await releaseNamed(name);
  const missing = await missingPrograms(release.toolchain.programs);
  needs(missing[0]?.what, missing.length === 0)(context);
  (await needsServers({ etcd, redis }[release.library.run.backend]))(context);
  const out = scratch(context.onTestFinished);
  const args = ['run', '--library', name, '--nodes', '1', ...flags.split(' '), '--seed', '1', '--json', '--out', out];
  if (scenario) {
    const file = join(out, 'scenario.yaml');
    writeFileSync(file, JSON.stringify({ workload: 'election', ...scenario }));
    args.push('--scenario', file);
  }
  const { stdout, stderr } = await fencepost(args);
  const runs = jsonLines(stdout);
  expect(runs, stderr).toHaveLength(1);
  return runs[0];
}

const anomaliesOf = ({ violations }) => violations.map(({ anomaly }) => anomaly);

describe('without faults', () => {
  const cases = [
    ['etcd3', '--require one-leader'],
    ['redis-py', '--require one-leader'],
    ['etcd-concurrency', '--set watch-session=on --set fencing=on --require one-leader,rising-tokens'],
    [
      'redisson',
      '--set recipe=fenced --set check=on --set base-ttl-ms=4000 --require one-leader,rising-tokens',
      /^\d\d:\d\d:\d\d\.\d+ .*INFO .*Redisson \d/m,
    ],
  ];
  const allBuilt = buildOnce(cases.map(([name]) => name));
  const takingTurns = { clients: 2, set: { keys: 1 }, duration: '6ttl', faults: [] };

  test.concurrent.for(cases)('%s keeps one leader', slow, async ([name, flags, logged], context) => {
    await allBuilt();
    const run = await runLibrary(context, name, `--set ttl-ms=2000 ${flags}`, takingTurns);
    expect(run).toMatchObject({ gate: 'pass', library: expect.stringContaining(`${name}@`) });
    expect(run.remarks).toContainEqual(expect.stringMatching(`^The TTL of ${name} was scaled down .* to 2 s`));
    if (logged) expect(readFileSync(join(run.dir, 'logs/c0-adapter.log'), 'utf8')).toMatch(logged);
  });
});

describe('under faults', () => {
  // No server fails here, so a leader needs no long time to notice its loss.
  const quickly = '--set ttl-ms=1500 --set failover-ms=1000';
  const pastTheLease = { hold: '1.3lease', until: 'takeover' };
  const pairs = [
    {
      faulty: 'redis-semaphore@5.3.0',
      sound: 'redis-semaphore@5.3.1',
      symptom: 'unnoticed-loss',
      flags: quickly,
      steps: { episodes: [{ phase: 'leading', rivals: 'leave' }] },
      faults: [{ fault: 'client-pause', when: { phase: 'leading' }, ...pastTheLease }],
    },
    {
      faulty: 'redlock@5.0.0-beta.2',
      sound: 'redlock@4.2.0',
      symptom: 'late-grant',
      flags: `${quickly} --set renewal=extend --set retry-count=0`,
      faults: [{ fault: 'slow-reply', when: { phase: 'campaigning', message: 1 }, ...pastTheLease }],
    },
  ];
  const allBuilt = buildOnce(['redis-semaphore', ...pairs.flatMap(({ faulty, sound }) => [faulty, sound])]);

  // The budget allows one episode of each fault, which the run chooses itself, and no repeat after a stall. This lock
  // renews with a fifth of its TTL to spare, so it runs alone and at a longer TTL, where stalls do not add up to that.
  test('redis-semaphore goes on leading while it is cut off', slow, async (context) => {
    await allBuilt();
    const flags = '--set ttl-ms=4000 --set failover-ms=1000 --nemesis client-cut --duration 1';
    const run = await runLibrary(context, 'redis-semaphore', flags);
    expect(anomaliesOf(run)).toContain('cut-off-leader');
    expect(anomaliesOf(run)).not.toContain('two-leaders');
  });

  test.concurrent.for(pairs)('$faulty has a bug that $sound lacks: $symptom', slow, async (pair, context) => {
    const { faulty, sound, symptom, flags, ...scenario } = pair;
    await allBuilt();
    const [shown, lacking] = await Promise.all(
      [faulty, sound].map((name) => runLibrary(context, name, flags, scenario)),
    );
    expect(anomaliesOf(shown)).toContain(symptom);
    expect(anomaliesOf(lacking)).not.toContain(symptom);
    expect(lacking.faults).toBeGreaterThan(0);
  });
});
