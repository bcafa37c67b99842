import type { GuaranteeResult } from '../../checker/judgement.ts';
import { storeOf, workloadOf } from '../render/run-text.ts';
import type { RunRecord, UnsupportedWorkload } from '../store/run-record.ts';
import { type Status, statuses } from '../render/wording.ts';
import { assessRun, isAccepted } from './gate.ts';

export interface Cell extends Omit<GuaranteeResult, 'name'> {
  /** The position of the run that decided the cell. A workload that is not supported has none. */
  run?: number;
  /** It is broken, but only by violations that are accepted. */
  accepted?: boolean;
}

/** One store's guarantees against faults. A row has no cell under a fault that its workload did not meet. */
export interface Matrix {
  store: string;
  faults: string[];
  rows: { workload: string; guarantee: string; cells: (Cell | undefined)[] }[];
}

/** Where several runs share a cell, it shows the first of these that any of them had. */
const precedence: Status[] = ['broken', 'inconclusive', 'held', 'untested', 'unsupported'];

/** An accepted violation comes after a doubt, which still fails a build. */
const rank = ({ status, accepted }: Cell): number => precedence.indexOf(status) + (accepted ? 1.5 : 0);

export const cellWord = ({ status, accepted }: Cell): string => (accepted ? 'accepted' : statuses[status].word);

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
      for (const { name: guarantee, ...result } of assessRun(record).guarantees) {
        let row = rowOf(workload, guarantee);
        if (!row) rows.push((row = { workload, guarantee, cells: faults.map(() => undefined) }));
        const earlier = row.cells[column];
        const cell = { ...result, run, ...(isAccepted(record, guarantee) && { accepted: true }) };
        if (!earlier || rank(cell) < rank(earlier)) row.cells[column] = cell;
      }
    });
    for (const { workload, guarantees } of unsupported.filter((one) => (one.store ?? store) === store)) {
      const cells = faults.map((): Cell => ({ status: 'unsupported' }));
      for (const guarantee of guarantees) if (!rowOf(workload, guarantee)) rows.push({ workload, guarantee, cells });
    }
    return { store, faults, rows };
  });
}
