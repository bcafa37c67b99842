import type { MeasuredTiming, TimingMeaning } from '../../judgement.ts';
import { measuredTimings } from '../measured-timing.ts';
import type { Breach } from './guarantees.ts';
import { noticedLoss } from './losses.ts';
import { faultsOn, freezeOf, type KeyElection, type Term } from './terms/terms.ts';
import { lengthOf, type TimeSpan } from './terms/time-spans.ts';

export const timingMeanings: Record<string, TimingMeaning> = {
  takeover: { better: 'shorter', meaning: "From a leader's crash to the next win. Nobody works in this time." },
  handover: { better: 'shorter', meaning: "From a leader's resignation to the next win, without any fault." },
  notice: { better: 'shorter', meaning: "From a successor's win until the former leader knew that it had lost." },
  margin: { better: 'longer', meaning: "From a leader's last yes under a fault to its successor's win." },
  overlap: { better: 'shorter', meaning: 'How long two led at once.' },
  gap: { better: 'shorter', meaning: 'From the end of a logged term to the start of the next.' },
};

/** From the successor's win, or from the end of a freeze, to the no. A leader that stepped down in time took 0. */
function timeToNotice(term: Term): number {
  return Math.max(0, term.endedAt - Math.max(term.successor!.returnedAt, freezeOf(term)?.to ?? -Infinity));
}

/**
 * Whether a rival waited from this moment of a term until its successor won, or for nine tenths of that time, as when the
 * leader crashed just as it won. Another copy of a program may be a standby.
 */
const wasAwaited = ({ client, successor }: Term, from: number, { waits, copies }: KeyElection): boolean =>
  waits
    .touching({ from, to: from + (successor!.returnedAt - from) / 10 })
    .some(
      (wait) =>
        wait.client !== client &&
        wait.to >= successor!.returnedAt &&
        (copies.size === 0 || wait.client === successor!.client),
    );

/** The times from the end of a term to the next win. Without a waiter, they would say only how long the key was left free. */
function successions(ofKey: KeyElection): (TimeSpan & { term: Term; faultFree: boolean })[] {
  return ofKey.terms.flatMap((term) => {
    const { successor, endedAt: from } = term;
    if (!successor || from > successor.returnedAt || !wasAwaited(term, from, ofKey)) return [];
    const gap = { from, to: successor.returnedAt };
    return {
      ...gap,
      term,
      faultFree: [term, successor].every(({ client }) => faultsOn(ofKey, client, gap).length === 0),
    };
  });
}

/**
 * From the last yes of a leader that a fault kept from the store to its successor's win, or 0 if they overlapped. A
 * leader that stepped down and could still release the key says nothing about that.
 */
function marginsOf(ofKey: KeyElection): number[] {
  return ofKey.terms.flatMap((term) => {
    const { successor, certainUntil, client, resign, ending } = term;
    if (!successor || certainUntil === undefined || term.excuses.length > 0 || !term.lastYes) return [];
    const wonAt = successor.returnedAt;
    const faults = faultsOn(ofKey, client, {
      from: wonAt - term.lease,
      to: Math.min(wonAt, certainUntil + term.lease),
    });
    if (!faults.some(({ kind, from }) => (kind === 'link' || kind === 'servers') && from < certainUntil)) return [];
    if (certainUntil > wonAt) return 0;
    // After a loss, many locks return from a resign without asking the store.
    const released =
      resign?.outcome === 'ok' &&
      resign.returnedAt < wonAt + term.ttl / 10 &&
      faultsOn(ofKey, client, { from: resign.returnedAt, to: resign.returnedAt }).length === 0;
    return ending === 'lost' && !released && wasAwaited(term, certainUntil, ofKey) ? wonAt - certainUntil : [];
  });
}

/** The lengths of time by which people choose a TTL. */
export function timingsOf(keys: readonly KeyElection[], violations: readonly Breach[]): Record<string, MeasuredTiming> {
  const gaps = keys.flatMap(successions);
  const lengths = {
    takeover: gaps.filter(({ term }) => term.ending === 'crashed').map(lengthOf),
    handover: gaps.filter(({ term, faultFree }) => term.ending === 'resigned' && faultFree).map(lengthOf),
    notice: keys.flatMap(({ terms }) => terms.filter(noticedLoss).map(timeToNotice)),
    overlap: violations
      .filter(({ guarantee }) => guarantee === 'one-leader' || guarantee === 'holder-limit')
      .map(lengthOf),
  };
  return { ...measuredTimings(lengths), ...measuredTimings({ margin: keys.flatMap(marginsOf) }, 'shortest') };
}
