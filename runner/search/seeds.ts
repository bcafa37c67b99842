import { newKinds } from '../../results/gate/drafts.ts';
import { assessRun } from '../../results/gate/gate.ts';
import { workloadNamed } from '../catalogue.ts';
import { drawPlan } from '../run/plan.ts';
import type { JudgedRun, Trial } from '../run/run-plan.ts';
import { folderOf, type RunSpec, specOfRun, splitsEpisodes, type WorkloadSpec } from '../spec/run-spec.ts';
import type { Search } from './search.ts';

/** How many seeds in a row must add nothing. What breaks in one way often breaks in rarer ways too. */
const quietSeeds = { withoutViolations: 4, withViolations: 15 };

/** Draws a plan from each seed for each group of runs, or for the shard's share of them. */
export class SeedSearch implements Search {
  /** Whether a new violation left some seeds untried. */
  stoppedEarly = false;
  readonly #spec: RunSpec;
  readonly #groups: readonly (readonly WorkloadSpec[])[];
  readonly #dir: string;
  /** For each group, the kinds of new violation that it has shown, and the index of the last seed that added one. */
  readonly #found: { kinds: Set<string>; lastNewAt?: number }[];
  #failingSeedIndex = Infinity;
  /** Counts through the groups of each seed in turn. */
  #position: number;
  readonly #step: number;

  constructor(spec: RunSpec, groups: readonly (readonly WorkloadSpec[])[], dir: string) {
    this.#spec = spec;
    this.#groups = groups;
    this.#dir = dir;
    this.#found = groups.map(() => ({ kinds: new Set() }));
    const { index = 1, count = 1 } = (!splitsEpisodes(spec) && spec.shard) || {};
    this.#position = index - 1 - count;
    this.#step = count;
  }

  next(): Trial[] {
    const { seeds } = this.#spec;
    for (;;) {
      this.#position += this.#step;
      const { seedIndex, group, found } = this.#current();
      if (seedIndex >= seeds.count) return [];
      // The other groups of the failing seed still run, so that a suite's table is whole.
      this.stoppedEarly = seedIndex > this.#failingSeedIndex;
      if (this.stoppedEarly) return [];
      const { withViolations, withoutViolations } = quietSeeds;
      const lastDrawn = found.lastNewAt === undefined ? withoutViolations - 1 : found.lastNewAt + withViolations;
      // Episodes try everything on their first seed.
      const lastIndex = !this.#spec.scenario && group.every(({ name }) => workloadNamed(name).episodes) ? 0 : lastDrawn;
      if (group.length === 0 || (seeds.until === 'no-new-kind' && seedIndex > lastIndex)) continue;
      return group.map((workload) => {
        const spec = specOfRun(this.#spec, workload, (seeds.first + seedIndex) % 2 ** 32);
        return { spec, plan: drawPlan(spec), dir: folderOf(this.#spec, this.#dir, workload, seedIndex) };
      });
    }
  }

  saw({ run: { record } }: JudgedRun): void {
    const { seedIndex, found } = this.#current();
    if (this.#spec.seeds.until === 'violation' && assessRun(record).gate === 'violation') {
      this.#failingSeedIndex = seedIndex;
    }
    for (const kind of newKinds(record)) {
      if (!found.kinds.has(kind)) found.lastNewAt = seedIndex;
      found.kinds.add(kind);
    }
  }

  #current() {
    const { length } = this.#groups;
    const at = this.#position % length;
    return { seedIndex: Math.floor(this.#position / length), group: this.#groups[at], found: this.#found[at] };
  }
}
