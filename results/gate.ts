import type { Verdict } from '../checker/judgement.ts';
import type { Batch, RunRecord } from './run-record.ts';

/** What a run means for the build: its verdict, once the accepted violations are set aside. */
export function gateOf({ verdict, violations, reasons, guarantees }: RunRecord): Verdict {
  if (verdict !== 'violation' || violations.some(({ accepted }) => accepted === undefined)) return verdict;
  return reasons.length > 0 || guarantees.some(({ status }) => status === 'inconclusive') ? 'inconclusive' : 'pass';
}

export function gateOfBatch({ runs, gaps }: Batch): Verdict {
  const gates = new Set(runs.map(({ record }) => gateOf(record)));
  if (gates.has('violation')) return 'violation';
  return gates.has('inconclusive') || gaps.length > 0 ? 'inconclusive' : 'pass';
}

/** How a job summary opens. */
export const standings = {
  violation: 'new violation',
  inconclusive: 'proved nothing',
  'could-not-run': 'could not run',
  pass: 'passed',
};
