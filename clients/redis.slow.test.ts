import { beforeEach, describe, expect, test } from 'vitest';
import { needsServers } from '../runner/testing/runs.ts';
import { redis } from '../adapters/redis/backend.ts';
import { expectCaught } from './testing/expect-caught.ts';
import { mistakes } from './testing/mistakes.ts';
import { fixture, runCli } from './testing/run-cli.ts';

beforeEach(await needsServers(redis));
const cases = Object.entries(mistakes);

describe.concurrent('with --backend redis', () => {
  const adapter = ['--backend', 'redis', '--adapter', fixture('redis-adapter.ts')];

  test.for(['1', '3'])('a sound adapter passes under lost replies, on %s nodes', async (nodes) => {
    const cell = ['--workload', 'cas', '--nemesis', 'lost-reply', '--duration', '3'];
    const { exitCode, runs } = await runCli(...adapter, '--nodes', nodes, ...cell);
    expect(exitCode).toBe(0);
    expect(runs[0].operations.info).toBeGreaterThan(0);
  });

  test.for(cases.filter(([, { fault }]) => fault))('%s fails', ([name, mistake]) =>
    expectCaught(name, mistake, ...adapter),
  );
});

describe.concurrent('an adapter that works from memory cannot pass on Redis', () => {
  test.for([
    ['never', /never sent anything to the endpoints/],
    ['once', /confirmed \d+ of \d+ writes without sending anything/],
  ])('if it dials %s', async ([dial, message]) => {
    const adapter = ['--backend', 'redis', '--adapter', fixture('map-adapter.ts'), '--set', `dial=${dial}`];
    // Each client's process has a memory of its own, so with a second one there would be a violation to report.
    const cell = ['--workload', 'cas', '--nemesis', 'none', '--duration', '1', '--clients', '1'];
    const { exitCode, runs } = await runCli(...adapter, ...cell);
    expect(runs[0].reasons[0]).toMatch(message);
    expect(exitCode).toBe(3);
  });
});
