import type { Judge, MeasuredTiming, TimingMeaning } from '../../checker/judgement.ts';
import { timingRows } from '../render/wording.ts';
import type { RunRecord } from '../store/run-record.ts';
import type { Change, ComparedRow } from './comparison.ts';

/** Two runs of the same thing differ too, so a length has changed only if it moved by this factor and by this much. */
const [leastFactor, leastMs] = [1.5, 100];
const fewestSamples = 5;

export function changeOf(
  before: number | undefined,
  after: number | undefined,
  better: TimingMeaning['better'],
): Change {
  if (before === undefined || after === undefined) return 'same';
  const [short, long] = [Math.min(before, after), Math.max(before, after)];
  if (long < short * leastFactor || long - short < leastMs) return 'same';
  return after > before === (better === 'longer') ? 'better' : 'worse';
}

/** Of several runs: the worst of all, and the middle one of their medians. */
function timingOf(
  records: readonly RunRecord[],
  name: string,
  better: TimingMeaning['better'],
): MeasuredTiming | undefined {
  const all = records.flatMap(({ timings }) => timings?.[name] ?? []).sort((a, b) => a.medianMs - b.medianMs);
  if (all.length === 0) return undefined;
  return {
    medianMs: all[all.length >> 1].medianMs,
    worstMs: Math[better === 'longer' ? 'min' : 'max'](...all.map(({ worstMs }) => worstMs)),
    samples: all.reduce((sum, { samples }) => sum + samples, 0),
  };
}

function textOf(timing: MeasuredTiming | undefined): string {
  if (!timing) return 'not measured';
  const [[, median, worst]] = timingRows({ timing });
  return `${median}, at worst ${worst}`;
}

/** A timing has changed if its median and its worst both have, since either alone depends on chance. */
export function compareTimings(
  before: readonly RunRecord[],
  after: readonly RunRecord[],
  judge?: Judge,
): Omit<ComparedRow, 'workload'>[] {
  const names = new Set([...before, ...after].flatMap(({ timings }) => Object.keys(timings ?? {})));
  return [...names].map((subject) => {
    const better = judge?.timings?.[subject]?.better ?? 'shorter';
    const [earlier, later] = [before, after].map((records) => timingOf(records, subject, better));
    const row = { subject, before: textOf(earlier), after: textOf(later), change: 'same' as const, note: '' };
    if (!earlier || !later) return row;
    const change = changeOf(earlier.medianMs, later.medianMs, better);
    if (change === 'same' || change !== changeOf(earlier.worstMs, later.worstMs, better)) return row;
    if (Math.min(earlier.samples, later.samples) < fewestSamples) return { ...row, note: 'too few samples to tell' };
    return { ...row, change, note: later.medianMs > earlier.medianMs ? 'longer' : 'shorter' };
  });
}
