import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { scratch } from './testing/cli.ts';
import { testGuarantees } from './vitest.ts';

const out = scratch(afterAll);

const scenario = join(out, 'calm.yaml');
writeFileSync(scenario, 'workload: cas\nduration: 1s\nfaults: []\n');
testGuarantees({ scenario, seed: 1, out });

test("a scenario registers the guarantees of its own workload, not the suite's", ({ task }) => {
  expect(task.file.tasks[0].tasks.map(({ name }) => name)).toEqual(['cas: linearizable']);
});
