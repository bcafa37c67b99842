import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { fencepost, scratch } from '../../../testing/cli.ts';
import { needs } from '../../../testing/needs.ts';
import { fixture } from '../testing/run-cli.ts';

beforeEach(needs('/proc', existsSync('/proc/self/stat')));

const patiently = { timeout: 60_000, interval: 20 };

function stateOf(pid) {
  try {
    const state = /\) (\w)/.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))[1];
    return { T: 'stopped', Z: 'gone', X: 'gone' }[state] ?? 'running';
  } catch {
    return 'gone';
  }
}

/** The adapter is the shell's child, so that a signal to the shell alone would miss it, and it ignores its input's end. */
function pausingRun(seconds) {
  const trace = scratch();
  const adapter = ['--adapter-command', `"${process.execPath}" "${fixture('unruly-process.js')}"; true`];
  const cell = ['--workload', 'cas', '--nemesis', 'client-pause', '--clients', '1', '--duration', seconds];
  const runner = fencepost(['run', ...adapter, '--set', `trace=${trace}`, ...cell, '--out', scratch()]);
  onTestFinished(() => void runner.kill('SIGKILL'));
  return { runner, states: () => readdirSync(trace).map(stateOf) };
}

test('client-pause stops the process and resumes it, and none outlives the run', async () => {
  const { runner, states } = pausingRun('4');
  await vi.waitFor(() => expect(states()).toContain('stopped'), patiently);
  expect((await runner).exitCode).toBe(0);
  await vi.waitFor(() => expect(new Set(states())).toEqual(new Set(['gone'])), patiently);
});

test('a stopped process dies with a runner that is killed', async () => {
  const { runner, states } = pausingRun('60');
  await vi.waitFor(() => expect(states()).toContain('stopped'), patiently);
  runner.kill('SIGKILL');
  await vi.waitFor(() => expect(new Set(states())).toEqual(new Set(['gone'])), patiently);
});
