// Terms as holders of a shared lock. A writer that downgrades has one term, but is first a writer and then a reader.
import type { Campaign } from '../terms/campaigns.ts';
import type { TimeSpan } from '../terms/time-spans.ts';
import { conflicts, type Holder } from './coexist.ts';

/** A part of a term in which it has one mode. */
export interface Holding<Term extends Campaign> extends Holder, TimeSpan {
  term: Term;
}

export const holderAt = ({ mode, downgradedAt = Infinity }: Campaign, time: number): Holder => ({
  mode: time >= downgradedAt ? 'read' : mode,
});

export function holdingsOf<Term extends Campaign>(term: Term, spans: readonly TimeSpan[]): Holding<Term>[] {
  const { downgradedAt = Infinity } = term;
  return spans
    .flatMap(({ from, to }) =>
      from < downgradedAt && downgradedAt < to
        ? [
            { from, to: downgradedAt },
            { from: downgradedAt, to },
          ]
        : { from, to },
    )
    .map((span) => ({ ...span, ...holderAt(term, span.from), term }));
}

/** The times in which these holders leave no room for a client that asks throughout `asking`. */
export const timesWithoutRoom = (
  asking: Holder & TimeSpan,
  holders: readonly (Holder & TimeSpan)[],
  permits: number,
): TimeSpan[] =>
  [...conflicts([asking, ...holders], permits)]
    .map(({ from, to }) => ({ from: Math.max(from, asking.from), to: Math.min(to, asking.to) }))
    .filter(({ from, to }) => from <= to);

/**
 * Builds a search among `items` that finds only those which may not coexist with the one that asks. A reader is
 * compared with writers, and a writer or the leader of a plain lock with everybody.
 */
export function amongRivals<Item, Search>(
  items: readonly Item[],
  holderOf: (item: Item) => Holder,
  searchIn: (items: readonly Item[]) => Search,
): (asking: Holder) => Search {
  const writers = items.filter((item) => holderOf(item).mode !== 'read');
  const inAll = searchIn(items);
  const inWriters = writers.length === items.length ? inAll : searchIn(writers);
  return ({ mode }) => (mode === 'read' ? inWriters : inAll);
}
