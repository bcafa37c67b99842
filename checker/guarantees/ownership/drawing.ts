import { count } from '../../history/counting.ts';
import type { History } from '../../history/history.ts';
import type { HeldTerm, KeyTerms, Terms } from '../../terms.ts';
import { type Grant, grantsOfKey } from './grants/grants.ts';
import { Holders } from './grants/holders.ts';
import { isLeaseCall, stepOf, stepsByKey } from './grants/steps.ts';
import { timelineOf } from './grants/timeline.ts';

function termOf({ owner, token, acquire, work, release, believed, certain }: Grant): HeldTerm {
  return {
    holder: owner,
    token,
    operations: [acquire, ...work, ...(release ? [release] : [])].map(({ call }) => call),
    wonAt: believed.from.time,
    certainUntil: certain?.until.time,
    endedAt: believed.until.time,
    ending: 'last believed that it held it',
  };
}

function overlapsOf(holders: Holders): KeyTerms['overlaps'] {
  return holders.grants.flatMap(({ owner, certain: { from, until } }) => {
    const rival = holders.rival(owner, from.position, from.position);
    if (!rival) return [];
    return { from: from.time, to: Math.min(until.time, rival.certain.until.time), holders: [rival.owner, owner] };
  });
}

function isTakeover(grant: Grant, last: Grant | undefined): boolean {
  return !!last && last.owner !== grant.owner && (last.release?.call ?? Infinity) > grant.believed.from.position;
}

/** The grants of a history, which may hold other operations than those of leases. */
export function drawGrants({ operations }: History): Terms {
  const steps = operations.filter(isLeaseCall).map(stepOf);
  const timeline = timelineOf(steps);
  const withError = new Set(operations.filter(({ error }) => error !== undefined).map(({ call }) => call));
  let [asked, contended, granted, takeovers] = [0, 0, 0, 0];
  const keys = stepsByKey(steps).map((ofKey): KeyTerms => {
    const grants = grantsOfKey(ofKey, timeline);
    const acquires = ofKey.filter(({ f }) => f === 'acquire');
    const taken = grants.filter((grant, at) => isTakeover(grant, grants[at - 1])).length;
    if (acquires.length > 0) asked++;
    if (taken > 0 || acquires.some(({ outcome, call }) => outcome === 'fail' && !withError.has(call))) contended++;
    granted += grants.length;
    takeovers += taken;
    return { key: ofKey[0].key, terms: grants.map(termOf), overlaps: overlapsOf(new Holders(grants)), gaps: [] };
  });
  return {
    keys,
    holdersRecur: false,
    counts: [
      {
        count: contended,
        noun: 'key',
        adjective: 'contended',
        detail: `an acquire was refused, or took the key over; ${count(asked, 'key')} in all`,
      },
      { count: takeovers, noun: 'takeover', detail: `without a release, among ${count(granted, 'grant')}` },
    ],
    words: {
      title: 'Owners by key',
      holder: 'owner',
      held: 'certainly held it',
      neverHeld: 'never certainly held it',
      uncertain: 'only believed so',
    },
  };
}
