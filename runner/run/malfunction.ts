import { type Method, methodRules, methods } from '../../adapters/methods.ts';
import type { Malfunction } from '../../clients/checked.ts';
import type { ConnectedClient } from '../../clients/connected-client.ts';
import type { CallTally } from '../../clients/tallies.ts';
import { mask } from '../../secrets/mask.ts';

const total = (tallies: readonly CallTally[], field: Exclude<keyof CallTally, 'lastError'>): number =>
  tallies.reduce((sum, tally) => sum + tally[field], 0);

/** Fewer failures than this, with no answer between them, may be a fault's doing. An elector gets far fewer calls. */
const enoughFailures = { store: 10, elector: 3 };

/** A method that never returns leaves every outcome unknown, and so would break no guarantee. */
function deadMethod(method: Method, clients: readonly ConnectedClient[]): Malfunction[] {
  const tallies = clients.map((client) => client.tallies[method]);
  const [calls, errors] = [total(tallies, 'calls'), total(tallies, 'errors')];
  const failures = method === 'leads' || method === 'resign' ? calls : errors;
  const { ofElector, expected } = methodRules[method];
  if (total(tallies, 'answers') > 0 || failures < (ofElector ? 1 : enoughFailures.store)) return [];
  const lastError = tallies.find((tally) => tally.errors > 0)?.lastError;
  const what =
    errors > 0
      ? `threw from all ${errors} calls of ${method}, such as "${lastError}"`
      : `answered none of ${calls} calls of ${method}`;
  // An elector's dead method ends or blocks terms by itself, which would read as a violation.
  const leavesHistoryTrue = !ofElector || failures < enoughFailures.elector;
  return [{ message: `the adapter ${what}; expected ${expected}`, leavesHistoryTrue }];
}

/** An adapter that bypasses its links, or works from memory, meets no fault and says nothing about the backend. */
function bypassedLinks(clients: readonly ConnectedClient[]): Malfunction[] {
  const linked = clients.filter(({ sent }) => sent);
  const tallies = linked.flatMap((client) => Object.values(client.tallies));
  const [writes, unsent] = [total(tallies, 'writes'), total(tallies, 'unsentWrites')];
  const silent = total(tallies, 'answers') > 0 && linked.every(({ sent }) => sent!() === 0);
  if (!silent && unsent <= writes / 2) return [];
  const what = silent
    ? 'never sent anything to the endpoints that it was given'
    : `confirmed ${unsent} of ${writes} writes without sending anything to the endpoints that it was given`;
  const advice = 'dial context.endpoints or use context.store, or leave out --backend if it finds its own store';
  return [{ message: `the adapter ${what}, so the backend was not tested; ${advice}`, leavesHistoryTrue: true }];
}

/** The clients of each driver are looked at apart, so that a sound version cannot hide what another does. */
export function malfunctionsOf(all: readonly ConnectedClient[]): Malfunction[] {
  const drivers = [...new Set(all.map(({ driver }) => driver))];
  return drivers.flatMap((driver) => {
    const clients = all.filter((client) => client.driver === driver);
    const seen = clients.flatMap(({ malfunction }) => (malfunction.aborted ? [malfunction.reason as Malfunction] : []));
    const found = [...seen, ...methods.flatMap((method) => deadMethod(method, clients)), ...bypassedLinks(clients)];
    const unmatched = driver.program?.unmatched().map((message) => ({ message, leavesHistoryTrue: true }));
    if (unmatched) return [...found, ...unmatched];
    return drivers.length === 1
      ? found
      : found.map((one) => ({ ...one, message: `${mask(driver.spec.name)}: ${one.message}` }));
  });
}

/** Whether the history can still be judged as it is. */
export const isHistoryTrue = (malfunctions: readonly Malfunction[]): boolean =>
  malfunctions.every(({ leavesHistoryTrue }) => leavesHistoryTrue);
