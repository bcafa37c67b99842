import { setMaxListeners } from 'node:events';
import { answers, isElectorMethod, type Method, methods } from '../../clients/answers.ts';
import type { Malfunction, CallTally } from '../../clients/supervised.ts';
import type { RunConnection } from '../../clients/connect-client.ts';

/** A signal that aborts with `signal`, or as soon as an adapter malfunctions, since the rest of the run is then in vain. */
export function orMalfunction(signal: AbortSignal, connections: readonly RunConnection[]): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const cause of [signal, ...connections.map(({ malfunction }) => malfunction)]) {
    if (cause?.aborted) controller.abort();
    cause?.addEventListener('abort', () => controller.abort());
  }
  return controller.signal;
}

const total = (tallies: readonly CallTally[], field: Exclude<keyof CallTally, 'lastError'>): number =>
  tallies.reduce((sum, tally) => sum + tally[field], 0);

/** Fewer failures than this, with no answer between them, may be a fault's doing. An elector gets far fewer calls. */
const enoughFailures = { store: 10, elector: 3 };

/** A method that never answers leaves every outcome unknown, and so would break no guarantee. */
function deadMethod(method: Method, connections: readonly RunConnection[]): Malfunction[] {
  const tallies = connections.flatMap((connection) => connection.tallies?.get(method) ?? []);
  const [calls, errors] = [total(tallies, 'calls'), total(tallies, 'errors')];
  const failures = method === 'leads' || method === 'resign' ? calls : errors;
  const ofElector = isElectorMethod(method);
  if (total(tallies, 'answers') > 0 || failures < (ofElector ? 1 : enoughFailures.store)) return [];
  const lastError = tallies.find((tally) => tally.errors > 0)?.lastError;
  const what =
    errors > 0
      ? `threw from all ${errors} calls of ${method}, such as "${lastError}"`
      : `answered none of ${calls} calls of ${method}`;
  // An elector's dead method ends or blocks terms by itself, which would read as a violation.
  const leavesHistoryTrue = !ofElector || failures < enoughFailures.elector;
  return [{ message: `the adapter ${what}; expected ${answers[method].expected}`, leavesHistoryTrue }];
}

/** An adapter that goes round its links, or works from memory, meets no fault and says nothing about the backend. */
function bypassedLinks(connections: readonly RunConnection[]): Malfunction[] {
  const linked = connections.filter(({ sent }) => sent);
  const tallies = linked.flatMap((connection) => [...connection.tallies!.values()]);
  const [writes, unsent] = [total(tallies, 'writes'), total(tallies, 'unsentWrites')];
  const silent = total(tallies, 'answers') > 0 && linked.every(({ sent }) => sent!() === 0);
  if (!silent && unsent <= writes / 2) return [];
  const what = silent
    ? 'never sent anything to the endpoints that it was given'
    : `confirmed ${unsent} of ${writes} writes without sending anything to the endpoints that it was given`;
  const advice = 'dial context.endpoints or use context.store, or leave out --backend if it finds its own store';
  return [{ message: `the adapter ${what}, so the backend was not tested; ${advice}`, leavesHistoryTrue: true }];
}

export function malfunctionsOf(connections: readonly RunConnection[]): Malfunction[] {
  const seen = connections.flatMap(({ malfunction }) =>
    malfunction?.aborted ? [malfunction.reason as Malfunction] : [],
  );
  return [...seen, ...methods.flatMap((method) => deadMethod(method, connections)), ...bypassedLinks(connections)];
}

/** Whether the history can still be judged as it is. */
export const isHistoryTrue = (malfunctions: readonly Malfunction[]): boolean =>
  malfunctions.every(({ leavesHistoryTrue }) => leavesHistoryTrue);
