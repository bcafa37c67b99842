/** When a run's faults were in force. It works also after the run, while the clients are closed. */
export class FaultTimes {
  readonly #now: () => number;
  #inForce = 0;
  #lastEndedAt = -Infinity;

  constructor(now: () => number) {
    this.#now = now;
  }

  mark(edge: 'start' | 'stop'): void {
    this.#inForce += edge === 'start' ? 1 : -1;
    if (edge === 'stop') this.#lastEndedAt = this.#now();
  }

  /** Whether a fault was in force at any time in the last `ms`. */
  within(ms: number): boolean {
    return this.#inForce > 0 || this.#now() - this.#lastEndedAt < ms;
  }
}
