import type { PaceRequest } from '../workload.ts';
import { Enumerator } from './enumerate.ts';
import type { LearnedPlace } from './places.ts';
import { phases } from './script.ts';

/** The places of a usual lock, which polls and renews. They stand in for a lock's own until those are learned. */
export const usualPlaces: LearnedPlace[] = phases.flatMap((phase) =>
  (phase === 'waiting' || phase === 'leading' ? [0.2, 0.5, 1.5] : [0]).map((age, at) => ({
    phase,
    number: at + 1,
    replied: true,
    age,
  })),
);

/** About how long a run of episodes takes on a small machine. */
export function expectedMs({ faults, timing }: PaceRequest, keys = Infinity): number {
  const leaseMs = Math.max(timing.ttlMs, timing.takeoverMs ?? 0);
  const chosen = faults.filter(({ parts }) => parts.every(({ clients }) => clients)).map(({ name }) => name);
  const tasks = new Enumerator({
    chosen,
    second: chosen,
    victim: 0,
    places: usualPlaces,
    renewalGap: 0.3,
    opening: 0,
  }).tasks();
  // Second faults add about a fifth.
  const leases = 1.2 * tasks.reduce((sum, task) => sum + task.leases, 0);
  const atOnce = Math.min(keys, Math.sqrt(leases), leaseMs < 3000 ? 9 : 24);
  const serversMs = faults
    .flatMap(({ parts }) => parts.find(({ nodes }) => nodes) ?? [])
    .reduce((sum, { holdMs }) => sum + holdMs(timing) + timing.electionMs / 2 + 3 * leaseMs, 0);
  return (leases / atOnce + 8) * leaseMs + serversMs;
}
