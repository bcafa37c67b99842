import type { History } from './history/history.ts';
import { outcomeCounts } from './history/table-history.ts';
import type { CheckOptions, GuaranteeResult, Judge, Judgement, JudgeResult } from './judgement.ts';
import { isVeryFew } from './linearizability/evidence.ts';

/** Why guarantees of which none is broken do not amount to a pass. */
function doubtsAbout(guarantees: readonly GuaranteeResult[]): string[] {
  const undecided = guarantees.filter(({ status }) => status === 'inconclusive');
  if (undecided.length > 0) return undecided.map(({ name, reason }) => `${name}: ${reason}`);
  if (guarantees.some(({ status }) => status === 'held' || status === 'broken')) return [];
  const reasons = new Set(guarantees.map(({ reason }) => reason));
  const [shared] = reasons.size === 1 ? reasons : [];
  return [`no guarantee was tested${shared ? `: ${shared}` : ''}`];
}

/** The verdict that a judge's result amounts to. Nothing holds in a file that was cut short. */
export function judgementOf(result: Omit<JudgeResult, 'explainMs'>, { cutShort }: History, checkMs: number): Judgement {
  const reason = `${cutShort}, so the part that is missing may hold a violation`;
  const guarantees = result.guarantees.map((one): GuaranteeResult =>
    cutShort && one.status === 'held' ? { name: one.name, status: 'inconclusive', reason } : one,
  );
  if (result.violations.length > 0) return { verdict: 'violation', ...result, guarantees, reasons: [], checkMs };
  const reasons = cutShort ? [reason] : doubtsAbout(guarantees);
  return { verdict: reasons.length > 0 ? 'inconclusive' : 'pass', ...result, guarantees, reasons, checkMs };
}

/** Judges a history. One that proves nothing is `inconclusive`, never a pass. */
export async function check(history: History, judge: Judge, options: CheckOptions = {}): Promise<Judgement> {
  const started = performance.now();
  const { explainMs = 0, ...result } = await judge.judge(history, options);
  const checkMs = performance.now() - started - explainMs;
  const judgement = judgementOf(result, history, checkMs);
  if (judgement.verdict === 'violation') return judgement;

  const { ok: successes, fail, info } = outcomeCounts(history);
  const total = successes + fail + info;
  if (successes === 0) {
    const reason = total === 0 ? 'the history is empty' : 'no operation succeeded';
    const guarantees = result.guarantees.map(({ name }) => ({ name, status: 'inconclusive' as const, reason }));
    return { verdict: 'inconclusive', ...result, guarantees, reasons: [reason], checkMs };
  }
  if (judgement.verdict !== 'pass' || !isVeryFew(successes, total)) return judgement;
  const remark = `This pass rests on very little: only ${successes} of ${total} operations succeeded.`;
  return { ...judgement, remarks: [remark, ...(result.remarks ?? [])] };
}
