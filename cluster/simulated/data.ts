export interface Lease {
  owner: string;
  until: number;
}

/** How far back a copy can go, which is as far as a replica or a cache ever lags. */
export const longestLagMs = 100;

/** What the cluster stores, and enough of its past to show what a replica or a cache has. */
export class Data {
  values = new Map<string, string>();
  leases = new Map<string, Lease>();
  counters = new Map<'token', number>();
  readonly #now: () => number;
  #recent: { at: number; undo: (copy: Data) => void }[] = [];

  constructor(now: () => number) {
    this.#now = now;
  }

  /** Sets an entry of the table that `pick` chooses, or deletes it. */
  change<Key, Item>(pick: (data: Data) => Map<Key, Item>, key: Key, item: Item | undefined): void {
    const set = (data: Data, to: Item | undefined) =>
      to === undefined ? pick(data).delete(key) : pick(data).set(key, to);
    const [at, before] = [this.#now(), pick(this).get(key)];
    while (this.#recent.length > 0 && this.#recent[0].at < at - longestLagMs) this.#recent.shift();
    this.#recent.push({ at, undo: (copy) => set(copy, before) });
    set(this, item);
  }

  /** A copy that lacks the changes of the last `lagMs`. */
  copy(lagMs = 0): Data {
    const copy = new Data(this.#now);
    copy.values = new Map(this.values);
    copy.leases = new Map(this.leases);
    copy.counters = new Map(this.counters);
    for (const { at, undo } of this.#recent.toReversed()) if (at > this.#now() - lagMs) undo(copy);
    return copy;
  }
}
