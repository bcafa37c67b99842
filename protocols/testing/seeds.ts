import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { chosenWorkloads } from '../../runner/execute/run.ts';
import { withScenario } from '../../runner/spec/scenario.ts';
import { Session } from '../../runner/execute/session.ts';
import { targetOf, withStoreFlaws } from '../../runner/spec/target.ts';
import { requestFor, unobserved } from '../../runner/testing/runs.ts';
import { trialsOf } from '../../runner/execute/trials.ts';

/** The records of a request's runs, one seed after another, without reports or shrinking. */
export async function* recordsOf(overrides) {
  const scripted = await withScenario(requestFor({ clients: undefined, unshrunk: true, ...overrides }));
  const [workload] = chosenWorkloads(scripted.workload);
  const request = withStoreFlaws(scripted, workload);
  const subject = await targetOf(request);
  const session = new Session(subject, request, unobserved, request.out, (record) => record);
  const dir = join(request.out, 'run');
  try {
    for (const trial of trialsOf(request, subject, [workload])) {
      const [{ run }] = await session.make(trial, () => dir);
      rmSync(dir, { recursive: true });
      yield run.record;
    }
  } finally {
    await session.close();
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
