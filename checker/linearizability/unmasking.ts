import type { Operation } from '../history/history.ts';
import type { Finding, Judge, JudgeResult } from '../judgement.ts';

const secondLookMs = 10_000;

/** Each takes away more of what clients saw. Neither can make a violation where there was none. */
const narrowings: ((operation: Operation) => Operation[])[] = [
  (operation) => (operation.f === 'read' ? [] : [operation]),
  (operation) => (operation.f === 'read' ? [] : [{ ...operation, error: undefined }]),
];

const unfinished: Finding = {
  kind: 'undecided-key',
  key: null,
  explanation: 'the search behind the first violations did not end, and may have missed another kind',
  operations: [],
};

const isUndecided = ({ kind }: Finding): boolean => kind === unfinished.kind;

const isDecided = ({ guarantees, findings }: JudgeResult): boolean =>
  guarantees.every(({ status }) => status !== 'inconclusive') && !findings.some(isUndecided);

/**
 * A register's judge that looks behind the first violation of each key. That is often a stale read, and a team that
 * accepts those must still hear of two winners of one CAS. So a broken history is judged again without its reads, and
 * then without its mismatches too, and each kind of anomaly that only shows then is added.
 */
export function unmasking(judge: Judge): Judge {
  return {
    ...judge,
    async judge(history, options) {
      const ruling = await judge.judge(history, options);
      const violations = [...ruling.violations];
      const findings = [...ruling.findings];
      for (const narrow of violations.length > 0 ? narrowings : []) {
        const narrowed = { operations: history.operations.flatMap(narrow), marks: history.marks, warnings: [] };
        const look = await judge.judge(narrowed, { ...options, timeLimitMs: secondLookMs });
        if (!isDecided(look) && !findings.some(isUndecided)) findings.push(unfinished);
        const behind = look.violations;
        if (behind.length === 0) break;
        violations.push(...behind.filter(({ anomaly }) => !violations.some((known) => known.anomaly === anomaly)));
      }
      return { ...ruling, violations, findings };
    },
  };
}
