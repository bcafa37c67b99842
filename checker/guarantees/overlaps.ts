/**
 * Every pair of items in which the later one begins before the earlier one ends, in the order in which the later ones
 * begin. An item of no length counts if it lies inside another.
 */
export function* overlaps<Item>(
  items: readonly Item[],
  spanOf: (item: Item) => { from: number; to: number },
): Generator<[earlier: Item, later: Item]> {
  const spans = items.map((item) => ({ item, ...spanOf(item) })).sort((a, b) => a.from - b.from);
  let open: typeof spans = [];
  for (const later of spans) {
    open = open.filter(({ to }) => to > later.from);
    for (const earlier of open) yield [earlier.item, later.item];
    open.push(later);
  }
}

/**
 * For a sweep that needs one overlap for each item and not all: adds an item to the two that are worth remembering,
 * which are the one that ends last and the one that ends last among other owners. Whichever owner asks, its
 * longest-lasting rival is one of those two.
 */
export function keepLongest<Item extends { owner: string }>(
  longest: readonly Item[],
  added: Item,
  endOf: (item: Item) => number,
): readonly Item[] {
  const [first, second] = [longest.at(0), longest.at(1)];
  if (!first) return [added];
  if (endOf(added) > endOf(first)) return added.owner !== first.owner ? [added, first] : longest.with(0, added);
  return added.owner !== first.owner && (!second || endOf(added) > endOf(second)) ? [first, added] : longest;
}
