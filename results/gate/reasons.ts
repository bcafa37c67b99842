import type { GuaranteeResult } from '../../checker/judgement.ts';

/** What went wrong with a run as a whole. A judge, which reads only the history, cannot know it. */
export type Flaw =
  | { kind: 'error' | 'incomplete'; text: string }
  | { kind: 'interrupted'; seconds: number }
  | { kind: 'fault-missed'; fault: string }
  | { kind: 'no-fault-landed' };

/** Why a run, or several together, proved less than they should. */
export type Reason =
  | Flaw
  /** A guarantee is inconclusive. If no operation succeeded, all are, and none is named. */
  | { kind: 'undecided'; guarantee?: string; why?: string }
  | { kind: 'nothing-tested'; why?: string }
  | { kind: 'required'; guarantee: string; status: Exclude<GuaranteeResult['status'], 'held' | 'broken'> }
  /** A part of a history was not judged, or a part of a suite did not run. */
  | { kind: 'gap'; text: string };

const shortfalls = { unsupported: 'is not supported', inconclusive: 'was not decided', untested: 'was not tested' };

function sentenceOf(reason: Reason): string {
  switch (reason.kind) {
    case 'interrupted':
      return `the run was interrupted after ${reason.seconds.toFixed(1)} s`;
    case 'fault-missed':
      return `the fault ${reason.fault} never landed`;
    case 'no-fault-landed':
      return 'no fault landed';
    case 'undecided':
      return [reason.guarantee, reason.why].filter(Boolean).join(': ');
    case 'nothing-tested':
      return ['no guarantee was tested', reason.why].filter(Boolean).join(': ');
    case 'required':
      return `${reason.guarantee} is required, but ${shortfalls[reason.status]}`;
    default:
      return reason.text;
  }
}

/** The reasons as people and the JSON get them, each once. */
export const sentencesOf = (reasons: readonly Reason[]): string[] => [...new Set(reasons.map(sentenceOf))];
