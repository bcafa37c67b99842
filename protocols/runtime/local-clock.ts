import type { Clock } from '../../nemesis/clock.ts';

/** One machine's clock. It can drift. It is then corrected gradually, as NTP does, so that it never jumps. */
export class LocalClock {
  readonly #trueClock: Clock;
  /** The offset was `offset` at `since`, and changes by `slope` until `until`. */
  #drift = { since: 0, offset: 0, slope: 0, until: 0 };

  constructor(clock: Clock) {
    this.#trueClock = clock;
  }

  now(): number {
    const now = this.#trueClock.now();
    const { since, offset, slope, until } = this.#drift;
    return now + offset + slope * (Math.min(now, until) - since);
  }

  /** How long `ms` on this clock really takes. */
  trueDuration(ms: number): number {
    return this.#trueClock.now() < this.#drift.until ? ms / (1 + this.#drift.slope) : ms;
  }

  /** Runs fast or slow by `slope` (0.04 is 4% fast) until the function that it returns is called. */
  drift(slope: number): () => void {
    const here = () => ({ since: this.#trueClock.now(), offset: this.now() - this.#trueClock.now() });
    this.#drift = { ...here(), slope, until: Infinity };
    return () => {
      const { since, offset } = here();
      const back = -Math.sign(offset) * Math.abs(slope);
      this.#drift = { since, offset, slope: back, until: since + Math.abs(offset / slope) };
    };
  }
}
