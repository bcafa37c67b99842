import type { MeasuredTiming } from '../judgement.ts';

/** The median and the worst of each named list of lengths, given in nanoseconds. An empty list is left out. */
export function measuredTimings(
  samples: Readonly<Record<string, readonly number[]>>,
  worst: 'longest' | 'shortest' = 'longest',
): Record<string, MeasuredTiming> {
  const inMs = (nanoseconds: number) => Math.round(nanoseconds / 1e5) / 10;
  const timings: Record<string, MeasuredTiming> = {};
  for (const [name, lengths] of Object.entries(samples)) {
    if (lengths.length === 0) continue;
    const sorted = Float64Array.from(lengths).sort();
    const median = (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
    timings[name] = {
      medianMs: inMs(median),
      worstMs: inMs(sorted.at(worst === 'longest' ? -1 : 0)!),
      samples: sorted.length,
    };
  }
  return timings;
}
