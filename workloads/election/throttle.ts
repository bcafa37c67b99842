import type { Clock } from '../../nemesis/clock.ts';

/** So many episodes may run at a time, however busy the machine is. */
const fewest = 3;
/** How often the limit moves. The load of one more episode has shown by then. */
const stepMs = 250;
const keptShare = 0.9;

/**
 * Decides how many episodes run at a time: one more while the machine keeps up, and fewer while it does not. An
 * episode may also ask for fewer beside it. Those that ask for the fewest begin first.
 */
export class Throttle {
  #limit = fewest + 1;
  #movedAt = -Infinity;
  #ticking = false;
  /** For each, how many may run in all while it does. */
  readonly #running = new Map<object, number>();
  readonly #waiting: { who: object; most: number; begin(this: void): void }[] = [];

  constructor(
    private readonly clock: Clock,
    private readonly isCalm: () => boolean,
  ) {}

  get limit(): number {
    return this.#limit;
  }

  get isHoldingBack(): boolean {
    return this.#waiting.length > 0;
  }

  /** Returns when `who` may begin. */
  enter(who: object, most = Infinity): Promise<void> {
    return new Promise((begin) => {
      this.#running.delete(who);
      const place = this.#waiting.findLastIndex((other) => other.most <= most) + 1;
      this.#waiting.splice(place, 0, { who, most, begin });
      this.#admit();
    });
  }

  leave(who: object): void {
    this.#running.delete(who);
    this.#admit();
  }

  /** Does the work while no more than `most` run, and then leaves `who` as it was. */
  async among<Result>(who: object, most: number, work: () => Promise<Result>): Promise<Result> {
    const before = this.#running.get(who);
    await this.enter(who, most);
    return work().finally(() => {
      if (before === undefined) this.#running.delete(who);
      else this.#running.set(who, before);
      this.#admit();
    });
  }

  #admit(): void {
    this.#moveLimit();
    while (this.#waiting.length > 0) {
      const [{ who, most, begin }] = this.#waiting;
      if (this.#running.size >= Math.min(this.#limit, most, ...this.#running.values())) break;
      this.#waiting.shift();
      this.#running.set(who, most);
      begin();
    }
    if (this.#waiting.length === 0 || this.#ticking) return;
    this.#ticking = true;
    this.clock.after(stepMs, () => {
      this.#ticking = false;
      this.#admit();
    });
  }

  #moveLimit(): void {
    const now = this.clock.now();
    if (now - this.#movedAt < 0.9 * stepMs) return;
    this.#movedAt = now;
    const { size } = this.#running;
    if (!this.isCalm()) this.#limit = Math.max(fewest, Math.floor(keptShare * Math.min(this.#limit, size)));
    // One may just have left.
    else if (size + 1 >= this.#limit) this.#limit++;
  }
}
