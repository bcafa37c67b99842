import type { Operation } from '../../../checker/history/history.ts';
import type { ShownFault, Load, RecoveryFigures, Stretch } from '../content.ts';
import { isError } from '../timeline/refusal.ts';

const fewestCharted = 50;

/** Throughput, latency and recovery, from the timed calls that went to the store. */
export function loadOf(calls: readonly Operation[], whole: Stretch, faults: readonly ShownFault[]): Load | undefined {
  const ended = calls.filter(({ returnedAt }) => returnedAt !== undefined);
  if (ended.length < fewestCharted) return undefined;
  const slices = Math.max(10, Math.min(160, Math.floor(ended.length / 25)));
  const width = (whole.to - whole.from) / slices;
  const series = (): number[] => Array.from({ length: slices }, () => 0);
  const perSecond = { ok: series(), fail: series(), info: series() };
  const latencies = series().map((): number[] => []);
  for (const { calledAt, returnedAt, outcome } of ended) {
    const slice = Math.max(0, Math.min(slices - 1, Math.floor((returnedAt! - whole.from) / width)));
    perSecond[outcome][slice] += 1e9 / width;
    latencies[slice].push((returnedAt! - calledAt!) / 1e6);
  }
  const sorted = latencies.map((slice) => Float64Array.from(slice).sort());
  // The scale is logarithmic, and has no place for a call that took no time.
  const quantile = (share: number) =>
    sorted.map((slice) => (slice.length === 0 ? null : Math.max(0.001, slice[Math.ceil(share * slice.length) - 1])));
  return {
    seconds: series().map((_, slice) => (whole.from + (slice + 0.5) * width) / 1e9),
    perSecond,
    medianMs: quantile(0.5),
    p99Ms: quantile(0.99),
    recoveries: recoveriesOf(ended, whole, faults),
  };
}

function recoveriesOf(ended: readonly Operation[], whole: Stretch, faults: readonly ShownFault[]): RecoveryFigures[] {
  const byReturn = faults.length > 0 ? ended.toSorted((a, b) => a.returnedAt! - b.returnedAt!) : [];
  let first = 0;
  return faults.map(({ from, to, healed }, position) => {
    const next = faults.find((fault, other) => other > position && fault.from >= to)?.from ?? whole.to;
    while (first < byReturn.length && byReturn[first].returnedAt! < from) first++;
    const recovery: RecoveryFigures = { errors: 0, outage: 0 };
    let lastSuccess = from;
    for (let i = first; i < byReturn.length && byReturn[i].returnedAt! <= next; i++) {
      const operation = byReturn[i];
      const at = operation.returnedAt!;
      if (operation.outcome === 'ok') {
        recovery.outage = Math.max(recovery.outage, at - lastSuccess);
        lastSuccess = at;
        if (healed && operation.calledAt! >= to) recovery.firstSuccess ??= at - to;
      } else if (isError(operation)) {
        recovery.errors++;
        if (healed && at > to) recovery.lastError = at - to;
      }
    }
    return { ...recovery, outage: Math.max(recovery.outage, next - lastSuccess) };
  });
}
