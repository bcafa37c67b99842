/** Nanoseconds, as people say them. */
export function duration(nanoseconds: number): string {
  const ms = nanoseconds / 1e6;
  if (ms < 1) return 'under 1 ms';
  return ms < 999.5 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}
