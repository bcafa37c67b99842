import type { GuaranteeResult } from '../../checker/judgement.ts';
import { storeOf, workloadOf } from '../render/run-text.ts';
import type { RunRecord, UnsupportedWorkload } from '../store/run-record.ts';
import type { Status } from '../render/wording.ts';
import { assessRun } from './gate.ts';

export interface ShownGuarantee extends Omit<GuaranteeResult, 'status'> {
  status: Status;
}

/** A run's guarantees as tables show them. */
export function shownGuaranteesOf(record: RunRecord): ShownGuarantee[] {
  return assessRun(record).guarantees.map((result) => {
    const own = record.violations.filter(({ guarantee }) => guarantee === result.name);
    return own.length > 0 && own.every(({ accepted }) => accepted !== undefined)
      ? { ...result, status: 'accepted' }
      : result;
  });
}

export interface Cell extends Omit<ShownGuarantee, 'name'> {
  /** The position of the run that decided the cell. A workload that is not supported has none. */
  run?: number;
}

/** One store's guarantees against faults. A row has no cell under a fault that its workload did not meet. */
export interface Matrix {
  store: string;
  faults: string[];
  rows: { workload: string; guarantee: string; cells: (Cell | undefined)[] }[];
}

/** Where several runs share a cell, it shows the first of these that any had. A doubt still fails a build. */
const precedence: Status[] = ['broken', 'inconclusive', 'accepted', 'held', 'untested', 'unsupported'];

const columnOf = ({ nemesis }: RunRecord): string => nemesis.used.join(', ') || 'none';

export function matricesOf(records: readonly RunRecord[], unsupported: readonly UnsupportedWorkload[]): Matrix[] {
  const stores = new Set([...records.map(storeOf), ...unsupported.flatMap(({ store }) => store ?? [])]);
  return [...(stores.size > 0 ? stores : [''])].map((store) => {
    const met = new Set(records.filter((record) => storeOf(record) === store).map(columnOf));
    const faults = met.delete('none') || met.size === 0 ? ['none', ...met] : [...met];
    const rows: Matrix['rows'] = [];
    const rowOf = (workload: string, guarantee: string) =>
      rows.find((row) => row.workload === workload && row.guarantee === guarantee);
    records.forEach((record, run) => {
      if (storeOf(record) !== store) return;
      const [workload, column] = [workloadOf(record), faults.indexOf(columnOf(record))];
      for (const { name: guarantee, ...result } of shownGuaranteesOf(record)) {
        let row = rowOf(workload, guarantee);
        if (!row) rows.push((row = { workload, guarantee, cells: faults.map(() => undefined) }));
        const earlier = row.cells[column];
        if (!earlier || precedence.indexOf(result.status) < precedence.indexOf(earlier.status))
          row.cells[column] = { ...result, run };
      }
    });
    for (const { workload, guarantees } of unsupported.filter((one) => (one.store ?? store) === store)) {
      const cells = faults.map((): Cell => ({ status: 'unsupported' }));
      for (const guarantee of guarantees) if (!rowOf(workload, guarantee)) rows.push({ workload, guarantee, cells });
    }
    return { store, faults, rows };
  });
}
