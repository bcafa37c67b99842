/** Shorter delays are the ordinary scheduling of a busy machine. */
export const shortestStallMs = 50;

/** The share of its time that a process may lose to short delays without stalling. */
const ordinaryShare = 1 / 3;

/** Adds up the short delays of a process. One that is held up again and again loses as much as by one long delay. */
export class Delays {
  #owedMs = 0;
  #lastAt = -Infinity;

  /** Takes a delay that ended `now`. Returns the length of the stall that it completes, if any. */
  add(ms: number, now: number): number | undefined {
    const ranMs = Math.max(0, now - ms - this.#lastAt);
    const owedMs = ms + Math.max(0, this.#owedMs - (ranMs * ordinaryShare) / (1 - ordinaryShare));
    this.#lastAt = now;
    this.#owedMs = owedMs < shortestStallMs ? owedMs : 0;
    return owedMs < shortestStallMs ? undefined : owedMs;
  }
}
