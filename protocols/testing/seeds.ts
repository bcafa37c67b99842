import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { TrialRunner } from '../../runner/run/trial-runner.ts';
import { trialsOf } from '../../runner/search/trials.ts';
import { resolve } from '../../runner/spec/resolve/resolve.ts';
import { requestFor, unobserved } from '../../runner/testing/runs.ts';

/** The records of a request's runs, one seed after another, without reports or shrinking. */
export async function* recordsOf(overrides) {
  const resolved = await resolve(requestFor(overrides));
  resolved.spec.shrink = false;
  const runner = new TrialRunner(resolved, unobserved, resolved.spec.out, (record) => record);
  const dir = join(resolved.spec.out, 'run');
  try {
    for (const trial of trialsOf(resolved)) {
      const [{ run }] = await runner.run(trial, resolved.workloads, () => dir);
      rmSync(dir, { recursive: true });
      yield run.record;
    }
  } finally {
    await runner.close();
  }
}

/** Whether one of the runs breaks a guarantee. */
export async function breaks(guarantee, overrides) {
  for await (const { violations } of recordsOf(overrides)) {
    if (violations.some((violation) => violation.guarantee === guarantee)) return true;
  }
  return false;
}

/** Why runs did not pass, and the guarantees that some run held. */
export async function summary(overrides) {
  const [troubles, held] = [[], new Set()];
  for await (const { seed, violations, reasons, guarantees } of recordsOf(overrides)) {
    troubles.push(...[...violations.map(({ headline }) => headline), ...reasons].map((why) => `seed ${seed}: ${why}`));
    for (const { name, status } of guarantees) if (status === 'held') held.add(name);
  }
  return { troubles, held };
}
