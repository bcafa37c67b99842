import { shortestStallMs } from '../../../clients/process/stall-probe.ts';

const everyMs = 10;

/** Notices when this process has not run for a while. Every client's link goes through it, so that delays them all. */
export class RunnerStalls {
  readonly #stalled: (ms: number) => void;
  readonly #timer = setInterval(() => this.check(), everyMs).unref();
  #ranAt = performance.now();

  /** `stalled` is told that a stall lay within the last `ms`. */
  constructor(stalled: (ms: number) => void) {
    this.#stalled = stalled;
  }

  /** Call it before recording anything, so that a stall is on record before whatever follows it. */
  check(): void {
    const now = performance.now();
    const ms = now - this.#ranAt;
    this.#ranAt = now;
    if (ms >= shortestStallMs + everyMs) this.#stalled(ms);
  }

  stop(): void {
    this.check();
    clearInterval(this.#timer);
  }
}
