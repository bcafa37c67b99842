import type { FaultMark, History, Operation } from '../../../checker/history/history.ts';
import { countWhile } from '../../../checker/count-while.ts';
import type { Stretch } from '../content.ts';

/** Where things lie in a history: at their times or, if it has none that run forward, at their positions in the file. */
export interface Axis {
  timed: boolean;
  whole: Stretch;
  /** Microseconds are fine enough to draw, unless the operations lie closer than that. */
  grain: number;
  start(operation: Operation): number;
  /** A call that never ended has no length. */
  end(operation: Operation): number;
  mark(mark: FaultMark): number;
}

export function axisOf({ operations, marks }: History): Axis {
  const timed =
    operations.every(
      ({ calledAt }, i) => calledAt !== undefined && calledAt >= (operations[i - 1]?.calledAt ?? calledAt),
    ) &&
    marks.every(({ time }) => time !== undefined) &&
    operations.some(({ calledAt, returnedAt }) => (returnedAt ?? calledAt)! > operations[0].calledAt!);
  const start = (operation: Operation): number => (timed ? operation.calledAt! : operation.call);
  const end = (operation: Operation): number =>
    Math.max(start(operation), (timed ? operation.returnedAt : operation.return) ?? -Infinity);
  const mark = ({ time, index }: FaultMark): number => (timed ? time! : index);

  const from = marks.map(mark).reduce((a, b) => Math.min(a, b), operations.length > 0 ? start(operations[0]) : 0);
  const last = operations.reduce((latest, operation) => Math.max(latest, end(operation)), from + 1);
  const to = marks.map(mark).reduce((a, b) => Math.max(a, b), last);
  const grain = timed && (to - from) / operations.length >= 10_000 ? 1000 : 1;
  return { timed, whole: { from, to }, grain, start, end, mark };
}

/** The position of the operation with this call index, or of the next one. */
export function rowOf(operations: readonly Operation[], call: number): number {
  return countWhile(operations, (operation) => operation.call < call);
}
