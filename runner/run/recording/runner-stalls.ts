import { Delays, shortestStallMs } from '../../../clients/process/delays.ts';

const everyMs = 10;

/**
 * Notices when this process has not turned to its timers and sockets for a while, whether it was busy or did not run. Every
 * client's link goes through it, so that delays them all.
 */
export class RunnerStalls {
  readonly #stalled: (ms: number) => void;
  readonly #timer = setInterval(() => this.#tick(), everyMs).unref();
  readonly #delays = new Delays();
  /** The time of the last tick, or of the last stall since. */
  #accountedUntil = performance.now();

  /** `stalled` is told that a stall lay within the last `ms`. */
  constructor(stalled: (ms: number) => void) {
    this.#stalled = stalled;
  }

  /** Call it before recording anything, so that a stall is on record before whatever follows it. */
  check(): void {
    const now = performance.now();
    const ms = now - this.#accountedUntil;
    if (ms < shortestStallMs + everyMs) return;
    this.#accountedUntil = now;
    this.#stalled(ms);
  }

  #tick(): void {
    this.check();
    const now = performance.now();
    const ms = this.#delays.add(Math.max(0, now - this.#accountedUntil - everyMs), now);
    this.#accountedUntil = now;
    if (ms !== undefined) this.#stalled(ms);
  }

  stop(): void {
    this.check();
    clearInterval(this.#timer);
  }
}
