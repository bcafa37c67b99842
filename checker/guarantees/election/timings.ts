import type { MeasuredTiming, TimingMeaning } from '../../judgement.ts';
import { measuredTimings } from '../measured-timing.ts';
import { noticedLoss } from './losses.ts';
import type { ExaminedKey } from './one-leader.ts';
import { isFault } from './terms/disturbances.ts';
import { lengthOf, type TimeSpan } from './terms/time-spans.ts';
import type { Election, Term } from './terms/terms.ts';

export const timingMeanings: Record<string, TimingMeaning> = {
  takeover: { better: 'shorter', meaning: "From a leader's crash to the next win. Nobody works in this time." },
  handover: { better: 'shorter', meaning: "From a leader's resignation to the next win, without any fault." },
  notice: { better: 'shorter', meaning: "From a successor's win until the former leader knew that it had lost." },
  margin: { better: 'longer', meaning: "From a leader's last yes under a fault to its successor's win." },
  overlap: { better: 'shorter', meaning: 'How long two led at once.' },
  gap: { better: 'shorter', meaning: 'From the end of a logged term to the start of the next.' },
};

/** From the successor's win, or from the end of a freeze, to the no. A leader that stepped down in time took 0. */
function timeToNotice({ freezes, endedAt, successor }: Term): number {
  return Math.max(0, endedAt - Math.max(successor!.returnedAt, freezes.at(0)?.to ?? -Infinity));
}

/** The times from the end of a term to the next win. Without a waiter, they would say only how long the key was left free. */
function successions({ terms, waits }: ExaminedKey): (TimeSpan & { term: Term })[] {
  return terms
    .flatMap((term) => (term.successor ? { term, from: term.endedAt, to: term.successor.returnedAt } : []))
    .filter(
      ({ term, from, to }) =>
        from <= to && waits.touching({ from, to: from }).some((wait) => wait.client !== term.client && wait.to >= to),
    );
}

/** The lengths of time by which people choose a TTL. */
export function timingsOf(keys: readonly ExaminedKey[], { disturbances }: Election): Record<string, MeasuredTiming> {
  const gaps = keys.flatMap(successions);
  const faultFree = (gap: (typeof gaps)[number]) =>
    [gap.term, gap.term.successor!].every(({ client }) => !disturbances.touching(client, gap).some(isFault));
  return measuredTimings({
    takeover: gaps.filter(({ term }) => term.ending === 'crashed').map(lengthOf),
    handover: gaps.filter((gap) => gap.term.ending === 'resigned' && faultFree(gap)).map(lengthOf),
    notice: keys.flatMap(({ terms }) => terms.filter(noticedLoss).map(timeToNotice)),
    overlap: keys.flatMap(({ overlaps }) => overlaps.sure.map(lengthOf)),
  });
}
