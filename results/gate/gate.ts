// Whether a build passes is decided here and nowhere else. Every output only displays what these functions return.
import type { GuaranteeResult, Judgement, Verdict } from '../../checker/judgement.ts';
import type { Batch, RunRecord, UnsupportedWorkload } from '../store/run-record.ts';
import { type Flaw, type Reason, sentencesOf } from './reasons.ts';
import { unmetRequirements, wasTested } from './required.ts';

/** What one run proved. */
export interface RunAssessment {
  /** What the run shows, whatever is accepted. */
  verdict: Verdict;
  /** What it means for the build: the verdict, once the accepted violations are set aside. */
  gate: Verdict;
  /** Why it proved less than it should. */
  reasons: Reason[];
  /** The judge's results. In a run that cannot be trusted as a whole, none counts as held. */
  guarantees: GuaranteeResult[];
}

/** What several runs or histories mean for the build. */
export interface Gate {
  verdict: Verdict;
  /** Why the whole proved less than it should, apart from the reasons that each run has for itself. */
  reasons: Reason[];
}

/** The single faults of an entry of `nemesis.used`: `a+b` stands for two that overlap. */
export const singleFaultsOf = (fault: string): string[] => fault.split('+');

/** Whether a fault of `nemesis.used` had an effect. Faults that overlap, as in `a+b`, must all have had one. */
export const didLand = ({ landed }: Pick<RunRecord, 'landed'>, fault: string): boolean =>
  singleFaultsOf(fault).every((part) => landed[part] > 0);

export function flawsOf(record: RunRecord): Flaw[] {
  const { nemesis, errors, incomplete } = record;
  const flaws = errors.map((text): Flaw => ({ kind: 'error', text }));
  if (incomplete !== undefined) flaws.push({ kind: 'incomplete', text: incomplete });
  if (record.interrupted) flaws.push({ kind: 'interrupted', seconds: record.elapsedSeconds });
  const missed = nemesis.requested.filter((fault) => !didLand(record, fault));
  for (const fault of missed) flaws.push({ kind: 'fault-missed', fault });
  if (nemesis.used.length > 0 && missed.length === 0 && !nemesis.used.some((fault) => didLand(record, fault)))
    flaws.push({ kind: 'no-fault-landed' });
  return flaws;
}

/** In a run with a flaw, no guarantee counts as held. */
export function withoutHeld(guarantees: readonly GuaranteeResult[], flaws: readonly Flaw[]): GuaranteeResult[] {
  const reason = sentencesOf(flaws).join('; ');
  return guarantees.map((one) => (reason && one.status === 'held' ? { ...one, status: 'inconclusive', reason } : one));
}

/** What the judge left open. Behind an accepted violation too, that may hide a new one. */
function leftOpenIn({ guarantees, findings, operations }: RunRecord): Reason[] {
  const reasons: Reason[] = [];
  for (const { name, status, reason: why } of guarantees) {
    if (status === 'inconclusive')
      reasons.push({ kind: 'undecided', why, ...(operations.ok > 0 && { guarantee: name }) });
  }
  for (const { kind, explanation: text } of findings) if (kind === 'undecided-key') reasons.push({ kind: 'gap', text });
  if (reasons.length > 0 || guarantees.some(wasTested)) return reasons;
  const [why, ...others] = new Set(guarantees.map(({ reason }) => reason));
  return [{ kind: 'nothing-tested', why: others.length === 0 ? why : undefined }];
}

/** Shrinking keeps one violation. A guarantee that broke only in the larger run did not hold for that. */
function withoutShrunkAway({ guarantees, violations, shrunkFrom }: RunRecord): GuaranteeResult[] {
  const reason = 'it was broken before the run was shrunk; see the folder "original"';
  return guarantees.map((result) =>
    violations.length > 0 && result.status !== 'broken' && shrunkFrom?.broken.includes(result.name)
      ? { name: result.name, status: 'inconclusive', reason }
      : result,
  );
}

/** It goes by the record's facts and not by its saved verdict, which an earlier release may have got wrong. */
export function assessRun(record: RunRecord): RunAssessment {
  const { violations, required = [] } = record;
  const flaws = flawsOf(record);
  const reasons = [...flaws, ...leftOpenIn(record), ...unmetRequirements(required, record.guarantees)];
  const withoutViolations = reasons.length > 0 ? 'inconclusive' : 'pass';
  return {
    verdict: violations.length > 0 ? 'violation' : withoutViolations,
    gate: violations.some(({ accepted }) => accepted === undefined) ? 'violation' : withoutViolations,
    reasons,
    guarantees: withoutHeld(withoutShrunkAway(record), flaws),
  };
}

function combine(verdicts: readonly Verdict[], reasons: Reason[]): Gate {
  if (verdicts.includes('violation')) return { verdict: 'violation', reasons };
  return { verdict: verdicts.includes('inconclusive') || reasons.length > 0 ? 'inconclusive' : 'pass', reasons };
}

/** What became of each guarantee in some runs, and in the workloads that could not run beside them. */
export const resultsOf = (
  records: readonly RunRecord[],
  unsupported: readonly UnsupportedWorkload[],
): GuaranteeResult[] => [
  ...records.flatMap(({ guarantees }) => guarantees),
  ...unsupported.flatMap(({ guarantees }) => guarantees.map((name) => ({ name, status: 'unsupported' as const }))),
];

/** The gate of `run`, `report` and `replay`: the one place where saved runs become a verdict. */
export function decideGate({ runs, unsupported, gaps, required = [] }: Omit<Batch, 'dir' | 'unseen'>): Gate {
  const records = runs.map(({ record }) => record);
  // A run that stands alone has what it required among its own reasons.
  const ofAll = required.filter((name) => !records.some((record) => record.required?.includes(name)));
  const missing = runs.length + gaps.length === 0 ? ['no run was made'] : gaps;
  return combine(
    records.map((record) => assessRun(record).gate),
    [
      ...missing.map((text): Reason => ({ kind: 'gap', text })),
      ...unmetRequirements(ofAll, resultsOf(records, unsupported)),
    ],
  );
}

/** The gate of `check`, which does not pass if some of its files could not be read. */
export function decideCheckGate(judgements: readonly Judgement[], required: readonly string[], unread = 0): Gate {
  const results = judgements.flatMap(({ guarantees }) => guarantees);
  return combine(
    [...judgements.map(({ verdict }) => verdict), unread > 0 ? 'inconclusive' : 'pass'],
    unmetRequirements(required, results),
  );
}
