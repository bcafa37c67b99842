import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { fencepost, scratch } from '../../testing/cli.ts';
import { needs } from '../../testing/needs.ts';
import { stateOf } from '../../clients/testing/process-state.ts';
import { fixture } from '../../clients/testing/run-cli.ts';

beforeEach(needs('/proc', existsSync('/proc/self/stat')));

const patiently = { timeout: 60_000, interval: 20 };

/** The command is in a session of its own, so that a signal to the shell's group would miss it, and it ignores its input's end. */
const command = [
  '--adapter-command',
  `timeout 100 setsid -w "${process.execPath}" "${fixture('unruly-process.js')}"; true`,
  '--clients',
  '1',
];
const elector = ['--adapter', fixture('unruly-elector.js'), '--clients', '2'];

/** A scenario, because an election's own faults wait for a client that queues, and this elector never does. */
function pausingRun(adapter, workload, hold) {
  const [trace, scenario] = [scratch(), join(scratch(), 'pause.yaml')];
  writeFileSync(scenario, JSON.stringify({ workload, faults: [{ fault: 'client-pause', after: '200ms', hold }] }));
  const cell = ['--scenario', scenario, '--set', 'ttl-ms=1000', '--seed', '1'];
  const runner = fencepost(['run', ...adapter, '--set', `trace=${trace}`, ...cell, '--out', scratch()]);
  onTestFinished(() => void runner.kill('SIGKILL'));
  return { runner, states: () => readdirSync(trace).map(stateOf) };
}

test('client-pause stops the process and resumes it, and none outlives the run', async () => {
  const { runner, states } = pausingRun(command, 'cas', '1500ms');
  await vi.waitFor(() => expect(states()).toContain('stopped'), patiently);
  expect((await runner).exitCode).toBe(0);
  await vi.waitFor(() => expect(new Set(states())).toEqual(new Set(['gone'])), patiently);
});

test.for([
  ['command', command, 'cas'],
  ["elector's module", elector, 'election'],
])('a stopped %s dies with a runner that is killed', async ([, adapter, workload]) => {
  const { runner, states } = pausingRun(adapter, workload, '60s');
  await vi.waitFor(() => expect(states()).toContain('stopped'), patiently);
  runner.kill('SIGKILL');
  await vi.waitFor(() => expect(new Set(states())).toEqual(new Set(['gone'])), patiently);
});
