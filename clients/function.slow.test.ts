import { expect, test } from 'vitest';
import { election } from '../workloads/election/workload.ts';
import { runWorkload } from '../runner/testing/runs.ts';

const adapter = () => ({ campaign: async () => ({}), resign: async () => {} });

test('an elector that is given as a function is neither paused nor crashed in real time, and the run says so', async () => {
  await expect(runWorkload(election, { adapter, nemesis: ['client-crash'] })).rejects.toThrow('path of its module');
  const { record } = await runWorkload(election, { adapter, duration: 0.3, set: { 'ttl-ms': 100 } });
  expect(record.nemesis.used).toEqual([]);
  expect(record.remarks.join()).toContain('Clients were not paused or crashed');
});
