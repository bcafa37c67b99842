import type { Plan } from '../run/plan.ts';
import { folderOf, type RunSpec, specOfRun } from '../spec/run-spec.ts';
import type { Search } from './search.ts';

/** Proposes one saved plan as often as the spec says, whatever comes of it. */
export function replaySearch(spec: RunSpec, plan: Plan, dir: string): Search {
  const [workload] = spec.workloads;
  const one = specOfRun(spec, workload, spec.seeds.first);
  let made = 0;
  return {
    next: () => (made < spec.seeds.count ? [{ spec: one, plan, dir: folderOf(spec, dir, workload, made++) }] : []),
    saw() {},
  };
}
