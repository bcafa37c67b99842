import { gateOf } from '../../results/gate/gate.ts';
import type { RunRecord } from '../../results/store/run-record.ts';
import { limits } from '../spec/defaults.ts';

/** All that a run can add to the gate's verdict or to the table of guarantees against faults. */
function factsOf({ workload, nemesis, guarantees, violations }: RunRecord): string[] {
  const facts = [
    ...guarantees.map(({ name, status }) => `${name} ${status}`),
    ...violations.map(({ guarantee, anomaly }) => `${guarantee} ${anomaly}`),
  ];
  return facts.map((fact) => `${workload} ${nemesis.used.join()} ${fact}`);
}

/** Chooses the runs that stay on the disk: every one that fails the gate, the first passes, and a pass with news. */
export class Retention {
  readonly #known = new Set<string>();
  #passes = 0;

  keeps(record: RunRecord): boolean {
    if (gateOf(record) !== 'pass') return true;
    const before = this.#known.size;
    for (const fact of factsOf(record)) this.#known.add(fact);
    return ++this.#passes <= limits.passesKept || this.#known.size > before;
  }
}
