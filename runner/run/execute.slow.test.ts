import { expect, test } from 'vitest';
import { decideGate } from '../../results/gate/gate.ts';
import { loadRequest, runRequest, unobserved } from '../testing/runs.ts';
import { execute } from './execute.ts';

test('a suite that is interrupted during its last run does not pass', async () => {
  const controller = new AbortController();
  const map = new Map();
  let finished = false;
  const adapter = () => ({
    get: async (key) => map.get(key) ?? null,
    async tryAcquire(key, expected, next) {
      if (finished) controller.abort();
      return (map.get(key) ?? null) === expected && !!map.set(key, next);
    },
  });
  const loaded = await loadRequest({
    backend: undefined,
    adapter,
    workload: 'cas',
    nemesis: [],
    durationSeconds: 1,
    runs: 2,
  });
  const batch = await execute(loaded, {
    ...unobserved,
    finished: () => (finished = true),
    interrupted: controller.signal,
  });
  expect(batch.runs.map(({ record }) => record.interrupted)).toEqual([false, true]);
  expect(decideGate(batch).verdict).toBe('inconclusive');
});

test('a requested fault that no supported workload meets keeps the suite from passing', async () => {
  const map = new Map();
  const adapter = () => ({
    get: async (key) => map.get(key) ?? null,
    put: async (key, value) => void map.set(key, value),
  });
  const batch = await runRequest({ backend: undefined, adapter, nemesis: ['client-pause'] });
  expect(batch.gaps).toEqual([expect.stringContaining('client-pause never landed')]);
});
