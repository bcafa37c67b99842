import type { RunRecord } from '../store/run-record.ts';
import { assessRun } from './gate.ts';

const passesKept = 100;

/**
 * Chooses which of very many runs stay on the disk: every run that fails the gate, the first hundred that pass, and any
 * later one that shows something new. So the table, `--require` and `--expect` come out as if all had stayed.
 */
export class Retention {
  readonly #seen = new Set<string>();
  #passes = 0;

  /** Ask once for each run, in their order. */
  keeps(record: RunRecord): boolean {
    const { gate, guarantees } = assessRun(record);
    if (gate !== 'pass') return true;
    const circumstances = [record.workload, record.nemesis.used, Object.keys(record.landed).sort()];
    const facts = [
      ...guarantees.map(({ name, status }) => [name, status]),
      ...record.violations.map(({ guarantee, anomaly, faultsBefore }) => [guarantee, anomaly, faultsBefore]),
    ];
    const known = this.#seen.size;
    for (const fact of facts) this.#seen.add(JSON.stringify([circumstances, fact]));
    return ++this.#passes <= passesKept || this.#seen.size > known;
  }
}
