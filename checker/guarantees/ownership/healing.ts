import type { FaultMark } from '../../history/history.ts';
import { fieldsOf } from '../../history/values.ts';

/** The mark of the last fault's end, and the nanoseconds within which the store must then serve again. */
export interface Healing {
  index: number;
  time: number;
  bound: number;
}

/** Finds the last heal, or says why the history cannot show a recovery. */
export function healingOf(marks: readonly FaultMark[]): Healing | string {
  const last = marks.at(-1);
  if (last && last.f !== 'stop') return 'the history ends before its last fault is healed';
  if (!last || !marks.some(({ f, value }) => f === 'stop' && fieldsOf(value).landed !== false)) {
    return 'no fault landed';
  }
  const { recoveryMs } = fieldsOf(last.value);
  if (typeof recoveryMs !== 'number' || !(recoveryMs > 0) || last.time === undefined) {
    return 'the last heal records no time and recoveryMs to judge by';
  }
  return { index: last.index, time: last.time, bound: recoveryMs * 1e6 };
}
