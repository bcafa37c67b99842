import { describe, expect, test } from 'vitest';
import { runWorkload } from '../runner/testing/runs.ts';
import { workloads } from '../runner/catalogue.ts';
import { mistakes } from './testing/mistakes.ts';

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
