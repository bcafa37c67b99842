import { expect, test } from 'vitest';
import { election } from '../workloads/election/workload.ts';
import { runWorkload } from '../runner/testing/runs.ts';

const adapter = () => ({ campaign: async () => ({}), resign: async () => {} });

test('an elector that is given as a function is neither paused nor crashed in real time, and the run says so', async () => {
  await expect(runWorkload(election, { adapter, nemesis: ['client-crash'] })).rejects.toThrow('path of its module');
  const { record } = await runWorkload(election, { adapter, clients: 2, duration: 1, set: { 'ttl-ms': 1000 } });
  expect(record.nemesis.used).toEqual([]);
  expect(record.remarks.join()).toContain('Clients were not paused or crashed');
});
