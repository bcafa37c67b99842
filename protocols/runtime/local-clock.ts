import type { Clock } from '../../nemesis/clock.ts';

/** One machine's clock. It can drift, and is then slewed back as NTP would, so it never jumps. */
export class LocalClock {
  readonly #true: Clock;
  /** The offset was `offset` at `since`, and changes by `slope` until `until`. */
  #course = { since: 0, offset: 0, slope: 0, until: 0 };

  constructor(clock: Clock) {
    this.#true = clock;
  }

  now(): number {
    const now = this.#true.now();
    const { since, offset, slope, until } = this.#course;
    return now + offset + slope * (Math.min(now, until) - since);
  }

  /** How long `ms` on this clock really takes. */
  lasts(ms: number): number {
    return this.#true.now() < this.#course.until ? ms / (1 + this.#course.slope) : ms;
  }

  /** Runs fast or slow by a share of true time, until the function that it returns is called. */
  drift(slope: number): () => void {
    const here = () => ({ since: this.#true.now(), offset: this.now() - this.#true.now() });
    this.#course = { ...here(), slope, until: Infinity };
    return () => {
      const { since, offset } = here();
      const back = -Math.sign(offset) * Math.abs(slope);
      this.#course = { since, offset, slope: back, until: since + Math.abs(offset / slope) };
    };
  }
}
