import { setMaxListeners } from 'node:events';
import type { Malfunction } from '../adapters/custom/supervised.ts';
import type { Judge } from '../checker/judgement.ts';
import type { Seat } from './testbed.ts';

/** A signal that aborts with `signal`, or as soon as an adapter malfunctions, since the rest of the run is then in vain. */
export function orMalfunction(signal: AbortSignal, seats: readonly Seat[]): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const cause of [signal, ...seats.map(({ malfunction }) => malfunction)]) {
    if (cause?.aborted) controller.abort();
    cause?.addEventListener('abort', () => controller.abort());
  }
  return controller.signal;
}

export function malfunctionsOf(seats: readonly Seat[]): Malfunction[] {
  return seats.flatMap(({ malfunction }) => (malfunction?.aborted ? [malfunction.reason as Malfunction] : []));
}

/**
 * Withholds every ruling on a history in which the adapter malfunctioned. A crashed client never recovers and misses
 * changes, and one that answers twice may have been wrong the first time: a violation could be of our own making.
 */
export function distrusting(malfunctions: readonly Malfunction[], judge: Judge): Judge {
  if (malfunctions.every(({ afterwards }) => afterwards)) return judge;
  return {
    ...judge,
    async judge(history, options) {
      const { guarantees } = await judge.judge(history, options);
      const withheld = guarantees.map(({ name, status }) => ({
        name,
        status: 'inconclusive' as const,
        reason: `${status === 'broken' ? 'it looks broken, but ' : ''}the adapter malfunctioned`,
      }));
      return { guarantees: withheld, violations: [], findings: [] };
    },
  };
}
