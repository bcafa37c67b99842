import { isSubset } from './ascending.ts';
import { LimitReached } from './budget.ts';
import { mix, type StateComparison } from './states.ts';

/** An order of some of the operations, described by the state that it leaves and the operations that are still open. */
export interface SearchPosition {
  state: unknown;
  /** How many of the required operations have been called. */
  called: number;
  /** Those among them that have not taken effect, ascending. */
  pending: readonly number[];
  /** The unknown operations that have taken effect, ascending. */
  spent: readonly number[];
}

interface CacheEntry extends Omit<SearchPosition, 'state'> {
  key: unknown;
  /** The next entry with the same hash. */
  next: CacheEntry | undefined;
}

const largestMap = 2 ** 24 - 1;
/** Thirty bits make a small integer in every build of V8. */
const smallInteger = 2 ** 30 - 1;

function hashOfPlace({ called, pending }: SearchPosition): number {
  let hash = called;
  for (let at = 0; at < pending.length; at++) hash = mix(hash, pending[at]) + 1;
  return hash & smallInteger;
}

/**
 * Lowe's cache: the positions that need no second visit. A state is hashed only where the cache has a position with the
 * same operations placed, so a search that never turns back hashes none.
 */
export class PositionCache {
  /** Entries compared so far. */
  comparisons = 0;
  private readonly places = new Set<number>();
  private readonly entries = new Map<number, CacheEntry>();

  constructor(private readonly states: StateComparison) {}

  /** Whether it holds the same position, reached with no other unknown operations. */
  covers(position: SearchPosition): boolean {
    const place = hashOfPlace(position);
    if (!this.places.has(place)) return false;
    const key = this.states.keyOf(position.state);
    return this.anyCovers(this.entries.get(mix(place, this.states.hash(key)) & smallInteger), key, position);
  }

  /** Returns false if the position was covered already. */
  add(position: SearchPosition): boolean {
    const { called, pending, spent } = position;
    const place = hashOfPlace(position);
    const key = this.states.keyOf(position.state);
    const hash = mix(place, this.states.hash(key)) & smallInteger;
    const next = this.entries.get(hash);
    if (this.anyCovers(next, key, position)) return false;
    if (Math.max(this.entries.size, this.places.size) === largestMap) {
      throw new LimitReached('the most states that the cache can hold');
    }
    this.places.add(place);
    this.entries.set(hash, { key, called, pending, spent, next });
    return true;
  }

  private anyCovers(first: CacheEntry | undefined, key: unknown, { called, pending, spent }: SearchPosition): boolean {
    for (let entry = first; entry !== undefined; entry = entry.next) {
      this.comparisons++;
      if (entry.called !== called || entry.pending.length !== pending.length) continue;
      if (isSubset(entry.spent, spent) && isSubset(entry.pending, pending) && this.states.same(entry.key, key)) {
        return true;
      }
    }
    return false;
  }
}
