import { mayCoexist, type Holder } from '../holders/coexist.ts';
import type { BoundedTerm } from './ends.ts';

/**
 * For a sweep over the terms of one key, in the order of their starts. A log may have a million terms that all overlap,
 * so it remembers only those that last longest: enough of different nodes to use up the permits, and of writers too.
 */
export class Rivals {
  /** Each list has one term for a node, and begins with the one that ends last. */
  readonly #all: BoundedTerm[] = [];
  readonly #writers: BoundedTerm[] = [];

  constructor(
    private readonly permits: number,
    private readonly endOf: (term: BoundedTerm) => number,
  ) {}

  get longest(): readonly BoundedTerm[] {
    return this.#all;
  }

  add(added: BoundedTerm): void {
    this.#keep(this.#all, added);
    if (added.term.mode === 'write') this.#keep(this.#writers, added);
  }

  /**
   * The fewest terms of other nodes beside which this one may not exist, chosen to last as long as can be, or none.
   * The last of them is the first to end, perhaps before this one begins.
   */
  of({ owner, term }: BoundedTerm): BoundedTerm[] {
    for (const list of [this.#all, this.#writers]) {
      const rivals = list.filter((other) => other.owner !== owner).slice(0, this.permits);
      const holders: Holder[] = [term, ...rivals.map((rival) => rival.term)];
      if (!mayCoexist(holders, this.permits)) return rivals;
    }
    return [];
  }

  #keep(list: BoundedTerm[], added: BoundedTerm): void {
    const end = this.endOf(added);
    const own = list.findIndex(({ owner }) => owner === added.owner);
    if (own >= 0 && this.endOf(list[own]) >= end) return;
    if (own >= 0) list.splice(own, 1);
    list.splice(list.findLastIndex((other) => this.endOf(other) >= end) + 1, 0, added);
    if (list.length > this.permits + 1) list.pop();
  }
}
