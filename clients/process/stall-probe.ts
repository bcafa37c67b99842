import { Delays, shortestStallMs } from './delays.ts';

/** How often a process is asked while it owes an answer. Under a long TTL, only a longer stall can matter. */
export const pingIntervalFor = (ttlMs: number): number => Math.max(20, ttlMs / 50);
/** Dozens run at once, so one that only waits for a lock or for its next call is asked after so many intervals. */
const idleIntervals = 5;

export interface ProbeTarget {
  /** Sends a message that the process answers at once. */
  ping(): Promise<unknown>;
  /** Whether it has an open call that need not wait for a lock. */
  owesAnswer(): boolean;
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
  readonly #everyMs: number;
  readonly #timer: NodeJS.Timeout;
  #heardAt = performance.now();
  /** Since when an answer has been due. */
  #dueSince: number | undefined;
  /** Since the last ping. */
  #ticks = 0;
  readonly #delays = new Delays();

  constructor(target: ProbeTarget, everyMs: number, limitMs: number) {
    this.#target = target;
    this.#everyMs = everyMs;
    // It counts ticks and not the time, so that a stall of the runner is not held against the process.
    this.#timer = setInterval(() => {
      this.#ticks++;
      if (this.#dueSince === undefined) {
        if (this.#ticks >= idleIntervals || target.owesAnswer()) this.ping();
      } else if (this.paused) this.#ticks--;
      else if (this.#ticks * everyMs > limitMs) target.blocked();
    }, everyMs).unref();
  }

  /** Call it with each other message to the process. Sent together, the two cost little more than one. */
  ping(): void {
    if (this.#dueSince !== undefined) return;
    this.#dueSince = performance.now();
    this.#ticks = 0;
    const answered = (): void => {
      const now = performance.now();
      const ms = this.#dueSince === undefined ? undefined : this.#delays.add(now - this.#dueSince, now);
      if (ms !== undefined) this.#target.stalled(ms);
      this.#dueSince = undefined;
    };
    this.#target.ping().then(answered, answered);
  }

  /** Call it before each message of the process is handled, so that a stall is on record before any later answer. */
  check(): void {
    const now = performance.now();
    if (this.#dueSince !== undefined && now - this.#dueSince >= shortestStallMs) {
      // It may have begun at any time since the process was last heard. A short delay is not taken for much more.
      const lateMs = now - this.#dueSince;
      const unseenMs = Math.max(0, this.#dueSince - this.#heardAt);
      this.#target.stalled(lateMs + Math.min(unseenMs, Math.max(lateMs, this.#everyMs)));
      this.#dueSince = now;
    }
    this.#heardAt = now;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#dueSince = undefined;
  }
}
