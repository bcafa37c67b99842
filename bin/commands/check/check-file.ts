import { check } from '../../../checker/check.ts';
import { readHistory } from '../../../checker/history/read.ts';
import type { Judge } from '../../../checker/judgement.ts';
import { checkMemory, LimitReached } from '../../../checker/linearizability/search/budget.ts';
import { initialOf, type CheckFlags } from './check-flags.ts';
import type { ElectionLogs } from './check-log.ts';
import { recordBeside } from './check-model.ts';
import { ProgressLine } from './check-progress.ts';
import type { CheckedHistory } from './checked-history.ts';

/** A history shorter than this is not what fills the memory, and the search can say more about what does. */
const operationsBetweenChecks = 10_000;

function tooLongToRead({ guarantees: names }: Judge, limit: LimitReached): CheckedHistory {
  const reason = `reached ${limit.message} while reading the history, which is too long for it`;
  const guarantees = names.map((name) => ({ name, status: 'inconclusive' as const, reason }));
  return {
    history: { operations: [], marks: [], warnings: [] },
    judgement: { verdict: 'inconclusive', guarantees, violations: [], findings: [], reasons: [reason], checkMs: 0 },
  };
}

/** Reads and judges the history at `path`. `file` is what the user called it. A log goes to `logs`, to be judged later. */
export async function checkFile(
  file: string,
  path: string,
  judge: Judge,
  flags: CheckFlags,
  logs?: ElectionLogs,
): Promise<CheckedHistory | undefined> {
  const progress = new ProgressLine(file);
  let checkedAt = 0;
  const onReading = (operations: number) => {
    if (operations < checkedAt + operationsBetweenChecks) return;
    checkedAt = operations;
    progress.reading(operations);
    checkMemory(flags.memoryLimit);
  };
  const ofRun = recordBeside(path) !== undefined;
  try {
    const source = logs && !ofRun ? await logs.take(path, onReading) : path;
    if (source === undefined) return undefined;
    const history = await readHistory(source, onReading);
    if (ofRun) await (await import('../../../results/store/saved-history.ts')).maskHistoryOfRun(path, history);
    let judgement = await check(history, judge, {
      initial: initialOf(flags),
      timeLimitMs: flags.timeLimit * 1000,
      memoryLimitMb: flags.memoryLimit,
      onProgress: (state) => progress.judging(state),
    });
    if (ofRun) {
      const { withFlawsOfRun } = await import('../../../results/gate/reopen.ts');
      judgement = await withFlawsOfRun(path, history, judgement);
    }
    return { history: judgement.understood?.() ?? history, judgement };
  } catch (error) {
    if (!(error instanceof LimitReached)) throw error;
    return tooLongToRead(judge, error);
  } finally {
    progress.clear();
  }
}
