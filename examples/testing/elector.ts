import { expect } from 'vitest';
import { gate, withStatus } from './gate.ts';

/** Runs `election` without faults, and expects a pass in which the lock really changed hands. */
export async function expectElectorToPass(backend, command, cwd) {
  const flags = ['--backend', backend, '--nodes', '1', '--adapter-command', command, '--workload', 'election'];
  // A long TTL keeps a loaded machine from costing a leader its lock.
  const size = ['--nemesis', 'none', '--clients', '3', '--duration', '8', '--set', 'ttl-ms=3000'];
  const { exitCode, runs, output } = await gate([...flags, ...size, '--set', 'startup-ms=120000'], { cwd });
  expect(exitCode, output).toBe(0);
  expect(withStatus('held', runs['election none'])).toEqual(expect.arrayContaining(['one-leader', 'recovers']));
  return runs['election none'];
}
