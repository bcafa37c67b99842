import { faultWindows, timesOf } from './fault-windows.ts';
import type { FaultMark } from './history.ts';

/** The first time at which a fault that landed was in force, or at which several were together. */
export interface Onset {
  time: number;
  faults: string[];
}

/**
 * The onsets, in order. They divide a history into periods, within which the same faults can have caused a violation.
 *
 *     kill        ├───┤      ├───┤        ├──────┤
 *     partition                              ├──────┤
 *     period    0 │ 1                        │ 2
 */
export function onsetsOf(marks: readonly FaultMark[]): Onset[] {
  const onsets = new Map<string, Onset>();
  let inForce: { name: string; to: number }[] = [];
  for (const window of faultWindows(marks)) {
    const { time } = window.start;
    if (!window.landed || time === undefined) continue;
    inForce = [...inForce.filter(({ to }) => to > time), { name: window.name, to: timesOf(window).to }];
    const faults = [...new Set(inForce.map(({ name }) => name))].sort();
    if (!onsets.has(faults.join())) onsets.set(faults.join(), { time, faults });
  }
  return [...onsets.values()];
}

/** The number of onsets before a time. What has no time counts as before them all. */
export const periodOf = (onsets: readonly Onset[], time = -Infinity): number =>
  onsets.filter((onset) => onset.time < time).length;
