import fc from 'fast-check';
import { expect, test } from 'vitest';
import { workloads } from '../../catalogue.ts';
import { misfitInSteps } from './steps.ts';

test.each(workloads)('the steps that $name draws or shrinks to are accepted, and others are not', (workload) => {
  const options = workload.options.parse({});
  const misfit = (steps, clients = 3) => misfitInSteps(JSON.parse(JSON.stringify(steps)), workload, options, clients);
  for (const steps of fc.sample(workload.plan(3, options), { seed: 5, numRuns: 1, unbiased: true })) {
    const simpler = fc.sample(workload.simpler?.(steps) ?? fc.constant(steps), { seed: 1, numRuns: 1 })[0];
    expect([misfit(steps), misfit(simpler, 2), misfit([{ steps }])]).toEqual([undefined, undefined, expect.any(Array)]);
  }
});
