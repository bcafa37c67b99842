import type { Verdict } from '../../checker/judgement.ts';
import type { Batch, RunRecord } from '../store/run-record.ts';

/** Why a run proved less than it should. Behind a violation, a key that was left undecided may hide a new one. */
export function doubtsOf({ verdict, reasons, guarantees, findings }: RunRecord): string[] {
  if (verdict !== 'violation') return reasons;
  return [
    ...reasons,
    ...guarantees.flatMap(({ name, status, reason }) => (status === 'inconclusive' ? `${name}: ${reason}` : [])),
    ...findings.flatMap(({ kind, explanation }) => (kind === 'undecided-key' ? explanation : [])),
  ];
}

/** What a run means for the build: its verdict, once the accepted violations are set aside. */
export function gateOf(record: RunRecord): Verdict {
  const { verdict, violations } = record;
  if (verdict !== 'violation' || violations.some(({ accepted }) => accepted === undefined)) return verdict;
  return doubtsOf(record).length > 0 ? 'inconclusive' : 'pass';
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
