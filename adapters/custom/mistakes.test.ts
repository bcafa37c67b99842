import { beforeEach, describe, expect, test } from 'vitest';
import { needsServers, runWorkload } from '../../runner/testing/runs.ts';
import { workloads } from '../../runner/catalogue.ts';
import { redis } from '../redis/backend.ts';
import { mistakes } from './testing/mistakes.ts';
import { fixture, runCli } from './testing/run-cli.ts';

const needsRedis = await needsServers(redis);
const cases = Object.entries(mistakes);

describe('in virtual time, every seed catches', () => {
  test.for(cases)('%s', async ([, mistake]) => {
    const { workload, fault, breaks } = mistake;
    const chosen = workloads.find(({ name }) => name === workload);
    for (const seed of [1, 2, 3]) {
      const shared = new Map();
      const request = { seed, nemesis: fault ? [fault] : [], durationSeconds: workload === 'cas' ? 3 : 15 };
      const { record } = await runWorkload(chosen, request, (store) => ({
        ...store,
        ...mistake.commit(store, shared),
      }));
      expect(record.violations.map(({ guarantee }) => guarantee)).toContain(breaks);
    }
  });
});

/** Further runs are made only while none has shown a violation. */
async function expectCaught(name, { workload, fault = 'none', breaks }, ...adapter) {
  const cell = ['--workload', workload, '--nemesis', fault, '--duration', '3', '--runs', '10'];
  const { exitCode, runs } = await runCli(...adapter, '--set', `mistake=${name}`, ...cell);
  expect(exitCode).toBe(1);
  expect(runs.at(-1).violations.map(({ guarantee }) => guarantee)).toContain(breaks);
}

describe.concurrent('with --adapter alone', () => {
  const adapter = ['--adapter', fixture('map-adapter.ts')];

  test('a sound adapter passes the whole suite', async () => {
    const { exitCode, runs } = await runCli(...adapter, '--duration', '3');
    expect(exitCode).toBe(0);
    expect(runs.map(({ workload, nemesis }) => [workload, ...nemesis].join(' ')).sort()).toEqual([
      'cas',
      'cas client-pause',
      'contract',
      'ownership',
      'ownership client-pause',
      'watch',
      'watch client-pause',
    ]);
  });

  test.for(cases.filter(([, { fault }]) => !fault))('%s fails', ([name, mistake]) =>
    expectCaught(name, mistake, ...adapter),
  );
});

describe.concurrent('with --backend redis', () => {
  beforeEach(needsRedis);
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
