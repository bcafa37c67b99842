import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { workloadOf } from '../render/run-text.ts';
import type { RunRecord } from '../store/run-record.ts';
import { didLand } from './gate.ts';

/** One table of docs/conformance.json, as far as a run needs it. */
export interface ConformanceTable {
  backend: string;
  server: string;
  nodes: number;
  settings: Record<string, string>;
  ownAdapter: boolean;
  rows: { workload: string; guarantee: string; cells: { fault: string; anomalies?: string[] }[] }[];
}

export async function readConformance(): Promise<ConformanceTable[]> {
  const file = createRequire(import.meta.url).resolve('#conformance');
  return JSON.parse(await readFile(file, 'utf8')) as ConformanceTable[];
}

/** The tables of the same kind of cluster: of the same version too, where there are any. */
function tablesLike(record: RunRecord, tables: readonly ConformanceTable[]): ConformanceTable[] {
  const alike = tables.filter(
    ({ ownAdapter, backend, nodes, settings }) =>
      ownAdapter && backend === record.backend && nodes === record.nodes && settings.lock === record.settings.lock,
  );
  const same = alike.filter(({ server }) => server === record.server);
  return same.length > 0 ? same : alike;
}

/** A row of a protocol with a bug, or with other rules, shows what those do and not what the store does. */
const variantOf = (workload: string): string =>
  workload
    .split(' ')
    .filter((word) => /^(bug=|rules=(?!corrected))/.test(word))
    .join();

/** Says of each violation whether our own adapter showed it, under these faults or none, if it was ever tried there. */
export function compareWithOwnAdapter(record: RunRecord, tables: readonly ConformanceTable[]): RunRecord {
  const rows = tablesLike(record, tables)
    .flatMap((table) => table.rows)
    .filter(
      ({ workload }) =>
        workload.split(' ')[0] === record.workload && variantOf(workload) === variantOf(workloadOf(record)),
    );
  const violations = record.violations.map((violation) => {
    const cells = rows
      .filter(({ guarantee }) => guarantee === violation.guarantee)
      .flatMap((row) => row.cells)
      .filter(({ fault }) => fault === 'none' || fault.split(', ').some((name) => didLand(record, name)));
    if (cells.length === 0) return violation;
    return { ...violation, ownAdapterShowsIt: cells.some(({ anomalies }) => anomalies?.includes(violation.anomaly)) };
  });
  return { ...record, violations };
}
