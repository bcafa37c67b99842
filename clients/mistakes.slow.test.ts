import { describe, expect, test } from 'vitest';
import { expectCaught } from './testing/expect-caught.ts';
import { mistakes } from './testing/mistakes.ts';
import { fixture, runCli } from './testing/run-cli.ts';

const cases = Object.entries(mistakes);

describe.concurrent('with --adapter alone', () => {
  const adapter = ['--adapter', fixture('map-adapter.ts')];

  test('a sound adapter passes the whole suite', async () => {
    const { exitCode, runs } = await runCli(...adapter, '--duration', '2', '--set', 'ttl-ms=1000');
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
