import { newKinds } from '../../results/gate/expectations.ts';
import { assessRun } from '../../results/gate/gate.ts';
import type { RunRecord } from '../../results/store/run-record.ts';
import type { Round } from '../spec/resolve/rounds.ts';
import type { SeedsSpec } from '../spec/run-spec.ts';
import type { Trial } from './trials.ts';

/** Decides, from the runs so far, which trials are still worth making. */
export interface SeedSearch {
  wants(trial: Trial): boolean;
  saw(trial: Trial, record: RunRecord): void;
}

/** The other rounds of the failing seed still run, so that a suite's table is whole. */
function untilViolation(): SeedSearch {
  let lastSeedIndex = Infinity;
  return {
    wants: ({ seedIndex }) => seedIndex <= lastSeedIndex,
    saw({ seedIndex }, record) {
      if (assessRun(record).gate === 'violation') lastSeedIndex = seedIndex;
    },
  };
}

/** How many seeds in a row must add nothing. A round that breaks in one way often breaks in rarer ways too. */
const quietSeeds = { withoutViolations: 4, withViolations: 15 };

function untilNoNewKind(): SeedSearch {
  const found = new Map<Round, { kinds: Set<string>; lastNewAt: number }>();
  return {
    wants({ round, seedIndex }) {
      const known = found.get(round);
      return known
        ? seedIndex <= known.lastNewAt + quietSeeds.withViolations
        : seedIndex < quietSeeds.withoutViolations;
    },
    saw({ round, seedIndex }, record) {
      for (const kind of newKinds(record)) {
        const kinds = found.get(round)?.kinds ?? new Set();
        if (!kinds.has(kind)) found.set(round, { kinds: kinds.add(kind), lastNewAt: seedIndex });
      }
    },
  };
}

export function seedSearch({ order }: SeedsSpec): SeedSearch {
  if (order === 'repeat') return { wants: () => true, saw() {} };
  return order === 'until-violation' ? untilViolation() : untilNoNewKind();
}
