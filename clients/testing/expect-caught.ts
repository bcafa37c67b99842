import { expect } from 'vitest';
import { runCli } from './run-cli.ts';

/** Further runs are made only while none has shown a violation. */
export async function expectCaught(name, { workload, fault = 'none', breaks }, ...adapter) {
  const cell = ['--workload', workload, '--nemesis', fault, '--duration', '3', '--runs', '10'];
  const { exitCode, runs } = await runCli(...adapter, '--set', `mistake=${name}`, ...cell);
  expect(exitCode).toBe(1);
  expect(runs.at(-1).violations.map(({ guarantee }) => guarantee)).toContain(breaks);
}
