// A violation's picture draws a lease and a term alike: as a time in which somebody held a key.
import type { DrawnKey } from '../../../checker/guarantees/election/terms/drawing.ts';
import type { Grant, Interval } from '../../../checker/guarantees/ownership/grants/grants.ts';
import type { Moment } from '../../../checker/guarantees/ownership/grants/timeline.ts';
import { clientName } from '../../../checker/history/client-name.ts';
import type { FaultMark, Operation } from '../../../checker/history/history.ts';
import { equal, fieldsOf } from '../../../checker/history/values.ts';
import { concerns, overlapsOf } from './holds.ts';

export interface Possession {
  who: string;
  text: string;
  /** The call index of the acquire or the campaign. */
  operation: number;
  believed: Interval;
  certain?: Interval;
  includes(operation: Operation): boolean;
}

/** Those that a violation's operations belong to, and the times when two were certain at once. */
export interface Possessions {
  possessions: Possession[];
  overlaps: (Interval & { text: string })[];
}

const withToken = (text: string, token: string | undefined): string => (token ? `${text}, token ${token}` : text);

export function grantsAmong(operations: readonly Operation[], all: readonly Grant[]): Possessions {
  const calls = new Set(operations.map(({ call }) => call));
  const grants = all.filter((grant) => concerns(grant, calls));
  return {
    possessions: grants.map((grant) => ({
      who: grant.owner,
      text: withToken(grant.certain ? 'certainly held it' : 'believed that it held it', grant.token),
      operation: grant.acquire.call,
      believed: grant.believed,
      certain: grant.certain,
      includes: ({ call }) => concerns(grant, new Set([call])),
    })),
    overlaps: overlapsOf(grants).map(({ from, until }) => ({ from, until, text: 'two owners' })),
  };
}

/** A term has times and no positions. A time takes the position of the last event that is not later. */
function momentsAmong(operations: readonly Operation[], marks: readonly FaultMark[]): (time: number) => Moment {
  const events = [
    ...operations.map(({ call, calledAt }) => ({ position: call, time: calledAt! })),
    ...operations.flatMap(({ return: position, returnedAt }) => (position ? { position, time: returnedAt! } : [])),
    ...marks.map(({ index, time }) => ({ position: index, time: time! })),
  ].sort((a, b) => a.position - b.position);
  return (time) => ({ position: events.findLast((event) => event.time <= time)?.position ?? -1, time });
}

export function termsAmong(
  operations: readonly Operation[],
  marks: readonly FaultMark[],
  elections: readonly DrawnKey[],
): Possessions {
  const momentAt = momentsAmong(operations, marks);
  const between = (from: number, to: number): Interval => ({ from: momentAt(from), until: momentAt(to) });
  const found: Possessions = { possessions: [], overlaps: [] };
  for (const { key, terms, overlaps } of elections) {
    const ofKey = operations.filter((operation) => equal(operation.key, key));
    if (ofKey.length === 0) continue;
    const shown = terms.filter((term) => {
      const { client, token, operation: campaign, wonAt, certainUntil, endedAt } = term;
      const includes = (operation: Operation): boolean =>
        operation.call === campaign ||
        (ofKey.includes(operation) &&
          operation.f !== 'act' &&
          operation.call > campaign &&
          operation.calledAt! <= endedAt &&
          (fieldsOf(operation.input).client ?? clientName(operation)) === client);
      if (!ofKey.some(includes)) return false;
      found.possessions.push({
        who: client,
        text: withToken(certainUntil === undefined ? 'won the campaign' : 'led', token),
        operation: campaign,
        believed: between(wonAt, endedAt),
        certain: certainUntil === undefined ? undefined : between(wonAt, certainUntil),
        includes,
      });
      return true;
    });
    for (const { from, to, clients } of overlaps) {
      const led = (client: string) =>
        shown.some((term) => term.client === client && term.wonAt <= from && term.endedAt >= to);
      if (clients.every(led)) found.overlaps.push({ ...between(from, to), text: 'two leaders' });
    }
  }
  return found;
}
