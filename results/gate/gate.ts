// Whether a build passes is decided here and nowhere else. Every output only displays what these functions answer.
import type { GuaranteeResult, Judgement, Verdict } from '../../checker/judgement.ts';
import type { Batch, RunRecord, RunViolation } from '../store/run-record.ts';
import { unmetRequirements, wasTested } from './required.ts';

/** What one run proved. */
export interface RunAssessment {
  /** What the run shows, whatever is accepted. */
  verdict: Verdict;
  /** What it means for the build: the verdict, once the accepted violations are set aside. */
  gate: Verdict;
  /** Why it proved less than it should. */
  reasons: string[];
  /** The judge's results. In a run that cannot be trusted as a whole, none counts as held. */
  guarantees: GuaranteeResult[];
}

/** What several runs or histories mean for the build. */
export interface Gate {
  verdict: Verdict;
  /** Why the whole proved less than it should, apart from the reasons that each run has for itself. */
  reasons: string[];
}

/** The single faults of an entry of `nemesis.used`: `a+b` stands for two that overlap. */
export const singleFaultsOf = (fault: string): string[] => fault.split('+');

/** Whether a fault of `nemesis.used` had an effect. Faults that overlap, as in `a+b`, must all have had one. */
export const didLand = ({ landed }: Pick<RunRecord, 'landed'>, fault: string): boolean =>
  singleFaultsOf(fault).every((part) => landed[part] > 0);

/** Whether a reason only repeats why one of the guarantees is inconclusive. */
export const isAboutGuarantee = (reason: string, guarantees: readonly GuaranteeResult[]): boolean =>
  guarantees.some((result) => reason === result.reason || reason === `${result.name}: ${result.reason}`);

/** What went wrong with the run as a whole. A judge, which reads only the history, cannot know these. */
export function flawsOf(record: RunRecord): string[] {
  const { nemesis, guarantees, required = [] } = record;
  const unmet = unmetRequirements(required, guarantees);
  const missed = nemesis.requested.filter((fault) => !didLand(record, fault));
  const noneLanded =
    nemesis.used.length > 0 && missed.length === 0 && !nemesis.used.some((fault) => didLand(record, fault));
  const flaws = [
    ...(record.incomplete === undefined ? [] : [record.incomplete]),
    ...(record.interrupted ? [`the run was interrupted after ${record.elapsedSeconds.toFixed(1)} s`] : []),
    ...record.reasons.filter((reason) => !isAboutGuarantee(reason, guarantees) && !unmet.includes(reason)),
    ...missed.map((fault) => `the fault ${fault} never landed`),
    ...(noneLanded ? ['no fault landed'] : []),
  ];
  return [...new Set(flaws)];
}

export const withoutHeld = (guarantees: readonly GuaranteeResult[], reason: string): GuaranteeResult[] =>
  guarantees.map((result) => (result.status === 'held' ? { ...result, status: 'inconclusive', reason } : result));

/** Behind an accepted violation, what the judge left undecided may hide a new one. */
const undecidedIn = ({ guarantees, findings }: RunRecord): string[] => [
  ...guarantees.flatMap(({ name, status, reason }) => (status === 'inconclusive' ? `${name}: ${reason}` : [])),
  ...findings.flatMap(({ kind, explanation }) => (kind === 'undecided-key' ? explanation : [])),
];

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
  const doubts = new Set([...record.reasons, ...flaws]);
  if (violations.length > 0 || doubts.size === 0) for (const doubt of undecidedIn(record)) doubts.add(doubt);
  if (doubts.size === 0 && !record.guarantees.some(wasTested)) doubts.add('no guarantee was tested');
  for (const unmet of unmetRequirements(required, record.guarantees)) doubts.add(unmet);

  const guarantees = withoutShrunkAway(record);
  const withoutViolations = doubts.size > 0 ? 'inconclusive' : 'pass';
  return {
    verdict: violations.length > 0 ? 'violation' : withoutViolations,
    gate: violations.some(({ accepted }) => accepted === undefined) ? 'violation' : withoutViolations,
    reasons: [...doubts],
    guarantees: flaws.length > 0 ? withoutHeld(guarantees, flaws.join('; ')) : guarantees,
  };
}

/** Whether a guarantee is broken, but only by violations that are accepted. */
export function isAccepted(
  { violations }: { violations: readonly Pick<RunViolation, 'guarantee' | 'accepted'>[] },
  guarantee: string,
): boolean {
  const own = violations.filter((violation) => violation.guarantee === guarantee);
  return own.length > 0 && own.every(({ accepted }) => accepted !== undefined);
}

function combine(verdicts: readonly Verdict[], reasons: string[]): Gate {
  if (verdicts.includes('violation')) return { verdict: 'violation', reasons };
  return { verdict: verdicts.includes('inconclusive') || reasons.length > 0 ? 'inconclusive' : 'pass', reasons };
}

/** The gate of `run`, `report` and `replay`. */
export function decideGate({ runs, unsupported, gaps, required = [] }: Omit<Batch, 'dir' | 'unseen'>): Gate {
  const assessments = runs.map(({ record }) => assessRun(record));
  const results = [
    ...runs.flatMap(({ record }) => record.guarantees),
    ...unsupported.flatMap(({ guarantees }) => guarantees.map((name) => ({ name, status: 'unsupported' as const }))),
  ];
  // A run that stands alone has these among its own reasons.
  const unmet = unmetRequirements(required, results).filter(
    (reason) => !assessments.some(({ reasons }) => reasons.includes(reason)),
  );
  const nothingRan = runs.length === 0 && gaps.length === 0 ? ['no run was made'] : [];
  return combine(
    assessments.map(({ gate }) => gate),
    [...gaps, ...nothingRan, ...unmet],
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

/** How a job summary opens. */
export const standings = {
  violation: 'new violation',
  inconclusive: 'proved nothing',
  'could-not-run': 'could not run',
  pass: 'passed',
};
