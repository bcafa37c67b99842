/** Nanoseconds, as people say them. */
export function duration(nanoseconds: number): string {
  const ms = nanoseconds / 1e6;
  if (ms < 1) return 'under 1 ms';
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  const [unit, unitMs] =
    ms < 600e3 ? ['s', 1e3] : ms < 7200e3 ? ['min', 60e3] : ms < 172_800e3 ? ['h', 3600e3] : ['days', 86_400e3];
  return `${Number((ms / unitMs).toFixed(1))} ${unit}`;
}
