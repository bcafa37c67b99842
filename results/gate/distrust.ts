import type { JudgeResult } from '../../checker/judgement.ts';

/**
 * What is left of the results on a history in which the adapter malfunctioned. A crashed client never recovers and
 * misses changes, and one that answers twice may have been wrong the first time: a violation could be of our own making.
 */
export function withheld({
  guarantees,
}: Pick<JudgeResult, 'guarantees'>): Pick<JudgeResult, 'guarantees' | 'violations' | 'findings'> {
  return {
    guarantees: guarantees.map(({ name, status }) => ({
      name,
      status: 'inconclusive',
      reason: `${status === 'broken' ? 'it looks broken, but ' : ''}the adapter malfunctioned`,
    })),
    violations: [],
    findings: [],
  };
}
