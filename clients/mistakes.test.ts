import { describe, expect, test } from 'vitest';
import { runWorkload } from '../runner/testing/runs.ts';
import { workloads } from '../runner/catalogue.ts';
import { expectCaught } from './testing/expect-caught.ts';
import { mistakes } from './testing/mistakes.ts';
import { fixture, runCli } from './testing/run-cli.ts';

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

describe.concurrent('with --adapter alone', () => {
  const adapter = ['--adapter', fixture('map-adapter.ts')];

  test('a sound adapter passes the whole suite', async () => {
    const { exitCode, runs } = await runCli(...adapter, '--duration', '2', '--set', 'ttl-ms=400');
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
