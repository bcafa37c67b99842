import type { Clock } from '../../../nemesis/clock.ts';
import { RunnerStalls } from './runner-stalls.ts';

/** A runner that loses this share of its time cannot be relied on to finish a request within its timeout. */
const starvedShare = 0.1;

/**
 * Keeps a store from being blamed for a slow recovery when it was this machine that was too busy. Call it as the final
 * round begins. The function that it returns ends the measuring, and returns a reason if the final round outlasted
 * `recoveryMs` while the runner was starved.
 */
export function watchForStarvation(clock: Pick<Clock, 'now'>, recoveryMs: number): () => string | undefined {
  const beganAt = clock.now();
  let stalledMs = 0;
  const stalls = new RunnerStalls((ms) => (stalledMs += ms));
  return () => {
    stalls.stop();
    const roundMs = clock.now() - beganAt;
    if (roundMs < recoveryMs || stalledMs < starvedShare * roundMs) return undefined;
    const percent = Math.min(100, Math.round((100 * stalledMs) / roundMs));
    return `this machine was too busy to judge the recovery: Fencepost could not run for ${percent}% of the final round`;
  };
}
