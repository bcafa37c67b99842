/** The time and the chance that a simulation runs on. */
export interface Environment {
  now(): number;
  after(ms: number, callback: () => void): () => void;
  /** A whole number from `least` to `most`. */
  between(least: number, most: number): number;
}

/** Lets parts of the simulation wait for a fault to end. */
export class Conditions {
  #waiting: { holds: () => boolean; proceed: () => void }[] = [];

  /** Calls back now if the condition holds, and otherwise after the change that makes it hold. */
  when(holds: () => boolean, proceed: () => void): void {
    if (holds()) proceed();
    else this.#waiting.push({ holds, proceed });
  }

  anyWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  changed(): void {
    const waiting = this.#waiting;
    this.#waiting = [];
    for (const { holds, proceed } of waiting) this.when(holds, proceed);
  }
}
