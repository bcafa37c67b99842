import type { Event } from '../../../checker/history/history.ts';
import type { Clock } from '../../../nemesis/clock.ts';
import { RunnerStalls } from './runner-stalls.ts';

/** A runner that loses this share of its time cannot be relied on to finish a request within its timeout. */
const starvedShare = 0.1;

/**
 * Keeps a store from being blamed for a slow recovery when it was this machine that was too busy. A recovery is judged from
 * the last heal on, and that can be long before the final round: no further fault starts while the store seems to be down.
 */
export class StarvationWatch {
  readonly #clock: Pick<Clock, 'now'>;
  readonly #stalls = new RunnerStalls((ms) => (this.#sinceHeal.stalledMs += ms));
  /** `longestWaitMs` is the longest time in which no call succeeded. */
  #sinceHeal = { beganAt: 0, stalledMs: 0, succeededAt: 0, longestWaitMs: 0 };
  #finalRoundAt = Infinity;

  constructor(clock: Pick<Clock, 'now'>) {
    this.#clock = clock;
  }

  /** Takes each event of the history. */
  recorded({ process, type, f }: Event): void {
    if (type === 'ok') this.#endWait();
    if (process !== 'nemesis' || f !== 'stop') return;
    this.#stalls.check();
    const now = this.#clock.now();
    this.#sinceHeal = { beganAt: now, stalledMs: 0, succeededAt: now, longestWaitMs: 0 };
  }

  finalRoundBegan(): void {
    this.#finalRoundAt = this.#clock.now();
  }

  /** Ends the measuring. Returns a reason if the recovery seemed slow while the runner was starved. */
  stop(recoveryMs: number): string | undefined {
    this.#stalls.stop();
    this.#endWait();
    const now = this.#clock.now();
    const { beganAt, stalledMs, longestWaitMs } = this.#sinceHeal;
    const sinceHealMs = now - beganAt;
    const seemedDown = sinceHealMs >= recoveryMs && longestWaitMs >= recoveryMs / 2;
    const wasSlow = seemedDown || now - this.#finalRoundAt >= recoveryMs;
    if (!wasSlow || stalledMs < starvedShare * sinceHealMs) return undefined;
    const percent = Math.min(100, Math.round((100 * stalledMs) / sinceHealMs));
    return `this machine was too busy to judge the recovery: Fencepost could not run for ${percent}% of that time`;
  }

  #endWait(): void {
    const since = this.#sinceHeal;
    const now = this.#clock.now();
    since.longestWaitMs = Math.max(since.longestWaitMs, now - since.succeededAt);
    since.succeededAt = now;
  }
}
