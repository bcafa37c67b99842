import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readPlan } from '../../results/store/saved-runs.ts';
import { scratch } from '../../testing/cli.ts';
import { execute } from '../run/execute.ts';
import { load } from '../spec/load.ts';
import { replaySpec } from '../spec/replay-spec.ts';
import { runRequest, unobserved } from '../testing/runs.ts';

test("a replay goes by the saved spec and plan, and not by today's defaults or the seed", async () => {
  const [{ dir }] = (await runRequest({ workload: 'ownership', nemesis: ['kill'], clients: 2, durationSeconds: 2 }))
    .runs;
  const { spec } = JSON.parse(readFileSync(join(dir, 'run.json'), 'utf8'));
  const plan = await readPlan(dir);
  // As if the release that saved it had had other defaults.
  spec.workloads[0].timing.failoverMs = 2222;
  plan.faults[0].on = ['n3'];

  const marks = [];
  const observer = { ...unobserved, finished: ({ history }) => marks.push(history.marks[1].value) };
  await execute(await load(await replaySpec(spec, { runs: 2, out: scratch() })), observer, plan);
  expect(marks).toMatchObject(Array(2).fill({ targets: ['n3'], recoveryMs: 3222 }));
});
