import { setMaxListeners } from 'node:events';
import { answers, methods } from '../../adapters/custom/answers.ts';
import type { Malfunction } from '../../adapters/custom/supervised.ts';
import type { Judge } from '../../checker/judgement.ts';
import type { ClientConnection } from '../../cluster/testbed.ts';

/** A signal that aborts with `signal`, or as soon as an adapter malfunctions, since the rest of the run is then in vain. */
export function orMalfunction(signal: AbortSignal, connections: readonly ClientConnection[]): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const cause of [signal, ...connections.map(({ malfunction }) => malfunction)]) {
    if (cause?.aborted) controller.abort();
    cause?.addEventListener('abort', () => controller.abort());
  }
  return controller.signal;
}

/** Fewer errors than this, with no answer between them, may be a fault's doing. */
const enoughErrors = 10;

/** A method that only ever throws leaves every outcome unknown, and so would break no guarantee. */
function deadMethods(connections: readonly ClientConnection[]): Malfunction[] {
  return methods.flatMap((method) => {
    const tallies = connections.flatMap((connection) => connection.tallies?.get(method) ?? []);
    const errors = tallies.reduce((sum, tally) => sum + tally.errors, 0);
    if (errors < enoughErrors || tallies.some((tally) => tally.answers > 0)) return [];
    const { lastError } = tallies.find((tally) => tally.errors > 0)!;
    const threw = `the adapter threw from all ${errors} calls of ${method}, such as "${lastError}"`;
    return [{ message: `${threw}; expected ${answers[method].expected}`, leavesHistoryTrue: true }];
  });
}

export function malfunctionsOf(connections: readonly ClientConnection[]): Malfunction[] {
  const seen = connections.flatMap(({ malfunction }) =>
    malfunction?.aborted ? [malfunction.reason as Malfunction] : [],
  );
  return [...seen, ...deadMethods(connections)];
}

/**
 * Withholds every ruling on a history in which the adapter malfunctioned. A crashed client never recovers and misses
 * changes, and one that answers twice may have been wrong the first time: a violation could be of our own making.
 */
export function distrusting(malfunctions: readonly Malfunction[], judge: Judge): Judge {
  if (malfunctions.every(({ leavesHistoryTrue }) => leavesHistoryTrue)) return judge;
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
