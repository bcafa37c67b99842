import { faultWindows } from '../../history/fault-windows.ts';
import type { FaultMark } from '../../history/history.ts';

/** The mark from which no fault is in force, and the nanoseconds within which the store must then serve again. */
export interface Healing {
  index: number;
  time: number;
  bound: number;
}

/** Finds the moment at which the last fault healed, or says why the history cannot show a recovery. */
export function healingOf(marks: readonly FaultMark[]): Healing | string {
  const windows = faultWindows(marks);
  const open = windows.find(({ stop }) => stop === undefined);
  if (open) return `the history ends before its last fault is healed (${open.description})`;
  if (windows.every(({ landed }) => landed === false)) return 'no fault landed';
  const last = windows.reduce((latest, window) => (window.stop!.index > latest.stop!.index ? window : latest));
  const { index, time } = last.stop!;
  if (!(last.recoveryMs! > 0) || time === undefined) return 'the last heal records no time and recoveryMs to judge by';
  // A fault that healed a little earlier may allow the store longer than the last one does.
  const bound = windows.reduce(
    (longest, { stop, recoveryMs = 0 }) => Math.max(longest, (stop!.time ?? time) - time + recoveryMs * 1e6),
    0,
  );
  return { index, time, bound };
}
