import type { History } from '../../../checker/history/history.ts';
import type { Violation } from '../../../checker/judgement.ts';
import { isDate, moment } from '../../render/wording.ts';

/** Times that start later than this count from 1970 or from a machine's boot, and not from the start of a test. */
const latestPlainStart = 1e12;

/** The time from which a page counts: 0, or the history's first time if that is too large to read. */
export function originOf({ operations, marks }: History): number {
  const first = Math.min(operations[0]?.calledAt ?? Infinity, marks[0]?.time ?? Infinity);
  return first >= latestPlainStart && first < Infinity ? first : 0;
}

export const originText = (origin: number): string =>
  isDate(origin) ? `times count from ${moment(origin)}` : `times count from the first event, whose time is ${origin}`;

const since = (origin: number, time: number | undefined) => (time === undefined ? undefined : time - origin);

export function historyFromOrigin(history: History, origin: number): History {
  if (origin === 0) return history;
  return {
    warnings: history.warnings,
    marks: history.marks.map((mark) => ({ ...mark, time: since(origin, mark.time) })),
    operations: history.operations.map((operation) => ({
      ...operation,
      calledAt: since(origin, operation.calledAt),
      returnedAt: since(origin, operation.returnedAt),
    })),
  };
}

export const violationFromOrigin = <One extends Violation>(violation: One, origin: number): One => ({
  ...violation,
  time: since(origin, violation.time),
  story: violation.story.map((line) => ({ ...line, time: since(origin, line.time) })),
});
