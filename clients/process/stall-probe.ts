/** How often a process is asked. Dozens run at once under a long TTL, where only a longer stall can matter. */
export const pingIntervalFor = (ttlMs: number): number => Math.max(20, ttlMs / 100);

/** Shorter delays are the ordinary scheduling of a busy machine. */
export const shortestStallMs = 50;

export interface ProbeTarget {
  /** Sends a message that the process answers at once. */
  ping(): Promise<unknown>;
  /** The process stalled at some time in the last `ms`. */
  stalled(ms: number): void;
  /** It has been silent for the whole limit, pauses aside. */
  blocked(): void;
}

/**
 * Measures the stalls of another process from outside, by how late it answers. That sees a garbage collection, a blocked
 * event loop and a starved machine alike, in any language. It cannot see a single thread that is stuck.
 */
export class StallProbe {
  paused = false;
  readonly #target: ProbeTarget;
  readonly #timer: NodeJS.Timeout;
  #heardAt = performance.now();
  /** Since when an answer has been due. */
  #dueSince: number | undefined;
  #silentTicks = 0;

  constructor(target: ProbeTarget, everyMs: number, limitMs: number) {
    this.#target = target;
    const answered = (): void => {
      this.#dueSince = undefined;
      this.#silentTicks = 0;
    };
    // It counts ticks and not the time, so that a stall of the runner is not held against the process.
    this.#timer = setInterval(() => {
      if (this.#dueSince === undefined) {
        this.#dueSince = performance.now();
        target.ping().then(answered, answered);
      } else if (!this.paused && ++this.#silentTicks * everyMs > limitMs) target.blocked();
    }, everyMs).unref();
  }

  /** Call it before each message of the process is handled, so that a stall is on record before any later answer. */
  check(): void {
    const now = performance.now();
    if (this.#dueSince !== undefined && now - this.#dueSince >= shortestStallMs) {
      this.#target.stalled(now - Math.min(this.#heardAt, this.#dueSince));
      this.#dueSince = now;
    }
    this.#heardAt = now;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#dueSince = undefined;
  }
}
