import { rmSync } from 'node:fs';
import { redraw, runUntilLanded } from '../../runner/run/attempts.ts';
import { Runner } from '../../runner/run/runner.ts';
import { SeedSearch } from '../../runner/search/seeds.ts';
import { loadRequest, unobserved } from '../../runner/testing/runs.ts';

/** The records of a request's runs, one seed after another, without reports or shrinking. */
export async function* recordsOf(overrides) {
  const loaded = await loadRequest(overrides);
  const { spec } = loaded;
  const runner = new Runner(loaded, unobserved, spec.out);
  const search = new SeedSearch(spec, [spec.workloads], spec.out);
  try {
    for (let trials = search.next(); trials.length > 0; trials = search.next()) {
      const [{ run }] = await runUntilLanded(trials, runner, redraw, () => {});
      yield run.record;
      if (run.record.verdict === 'pass') rmSync(run.dir, { recursive: true });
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
