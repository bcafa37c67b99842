import type { History } from './history/history.ts';
import type { CheckOptions, Judge, Judgement } from './judgement.ts';

/** Judges a history. One that proves nothing is `inconclusive`, never a pass. */
export async function check(history: History, judge: Judge, options: CheckOptions = {}): Promise<Judgement> {
  const started = performance.now();
  const { explainMs = 0, ...ruling } = await judge.judge(history, options);
  const checkMs = performance.now() - started - explainMs;
  if (ruling.violations.length > 0) return { verdict: 'violation', ...ruling, reasons: [], checkMs };

  if (!history.operations.some(({ outcome }) => outcome === 'ok')) {
    const reason = history.operations.length === 0 ? 'the history is empty' : 'no operation succeeded';
    const guarantees = ruling.guarantees.map(({ name }) => ({ name, status: 'inconclusive' as const, reason }));
    return { verdict: 'inconclusive', ...ruling, guarantees, reasons: [reason], checkMs };
  }
  const reasons = ruling.guarantees
    .filter(({ status }) => status === 'inconclusive')
    .map(({ name, reason }) => `${name}: ${reason}`);
  return { verdict: reasons.length > 0 ? 'inconclusive' : 'pass', ...ruling, reasons, checkMs };
}
