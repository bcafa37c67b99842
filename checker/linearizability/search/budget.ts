import { getHeapStatistics } from 'node:v8';

export const defaultTimeLimitMs = 60_000;
export const defaultMemoryLimitMb = 2048;

/** The check has used all the time or memory that it may. The message names the limit. */
export class LimitReached extends Error {}

/** One key has had its share of the time, and others are waiting. */
export class TimeSliceOver extends Error {}

/** Throws once the process holds more memory than it may, or is about to fill Node's heap, which would crash it. */
export function checkMemory(limitMb: number): void {
  if (process.memoryUsage.rss() > limitMb * 2 ** 20) throw new LimitReached(`the memory limit of ${limitMb} MB`);
  const { used_heap_size: used, heap_size_limit: size } = getHeapStatistics();
  // The size counts the young generation too, where nothing can stay.
  if (used > 0.8 * (size - 48 * 2 ** 20)) {
    throw new LimitReached(`the end of Node's heap of ${Math.round(size / 2 ** 20)} MB`);
  }
}

/** Time and memory. Searches report their work to it, and it ends them by throwing `LimitReached`. */
export class Budget {
  private credit = 4096;
  private nextReport = 0;
  private sliceEnds = Infinity;

  constructor(
    private readonly timeLimitMs = defaultTimeLimitMs,
    private readonly memoryLimitMb = defaultMemoryLimitMb,
    private readonly onReport?: () => void,
    private readonly started = performance.now(),
  ) {}

  get elapsedMs(): number {
    return performance.now() - this.started;
  }

  /** A budget for a side job: at most `ms`, and over no later than `graceMs` after this one. */
  share(ms: number, graceMs: number): Budget {
    return new Budget(Math.min(ms, this.timeLimitMs + graceMs - this.elapsedMs), this.memoryLimitMb, this.onReport);
  }

  /** Work from here on throws `TimeSliceOver` once it has taken this fraction of the time that is left. */
  startTimeSlice(fraction: number): void {
    const now = performance.now();
    this.sliceEnds = now + fraction * (this.started + this.timeLimitMs - now);
  }

  /** A unit of work is a microsecond or less. */
  spend(work: number): void {
    if ((this.credit -= work) < 0) this.checkLimits();
  }

  private checkLimits(): void {
    this.credit = 1024;
    const now = performance.now();
    if (now - this.started > this.timeLimitMs) throw new LimitReached(`the time limit of ${this.timeLimitMs / 1000} s`);
    if (now > this.sliceEnds) throw new TimeSliceOver();
    if (now < this.nextReport) return;
    this.nextReport = now + 20;
    checkMemory(this.memoryLimitMb);
    this.onReport?.();
  }
}
