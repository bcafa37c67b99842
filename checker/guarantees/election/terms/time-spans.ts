/** A stretch of time, in nanoseconds. */
export interface TimeSpan {
  from: number;
  to: number;
}

export const lengthOf = ({ from, to }: TimeSpan): number => to - from;

export const longestOf = <Span extends TimeSpan>(spans: readonly Span[]): Span | undefined =>
  spans.toSorted((a, b) => lengthOf(b) - lengthOf(a)).at(0);

/** How much of `span` the `covers` reach. */
export const coveredTime = (span: TimeSpan, covers: readonly TimeSpan[]): number =>
  uncovered(span, covers).reduce((rest, free) => rest - lengthOf(free), lengthOf(span));

/** The parts of `span` that none of `covers` reaches. */
export function uncovered(span: TimeSpan, covers: readonly TimeSpan[]): TimeSpan[] {
  const parts: TimeSpan[] = [];
  let { from } = span;
  for (const cover of covers.toSorted((a, b) => a.from - b.from || 0)) {
    if (cover.from >= span.to) break;
    if (cover.from > from) parts.push({ from, to: cover.from });
    from = Math.max(from, cover.to);
  }
  return from < span.to ? [...parts, { from, to: span.to }] : parts;
}

/**
 * Finds the items that touch a span without a look at all the others. It is an interval tree: the items are sorted by
 * their starts, the middle one of each range is the root of that range, and it knows the latest end in it.
 */
export class SpanIndex<Item> {
  /** In the order of their starts. */
  readonly all: readonly Item[];
  readonly #spans: readonly TimeSpan[];
  readonly #latestEnd: Float64Array;

  constructor(items: readonly Item[], spanOf: (item: Item) => TimeSpan) {
    this.all = items.toSorted((a, b) => spanOf(a).from - spanOf(b).from || 0);
    this.#spans = this.all.map(spanOf);
    this.#latestEnd = new Float64Array(items.length);
    const fill = (low: number, high: number): number => {
      if (low === high) return -Infinity;
      const root = (low + high) >>> 1;
      return (this.#latestEnd[root] = Math.max(fill(low, root), this.#spans[root].to, fill(root + 1, high)));
    };
    fill(0, items.length);
  }

  /** Those that share at least a moment with the span, in the order of their starts. */
  touching({ from, to }: TimeSpan): Item[] {
    const found: Item[] = [];
    const search = (low: number, high: number): void => {
      const root = (low + high) >>> 1;
      if (low === high || this.#latestEnd[root] < from) return;
      search(low, root);
      if (this.#spans[root].from > to) return;
      if (this.#spans[root].to >= from) found.push(this.all[root]);
      search(root + 1, high);
    };
    search(0, this.all.length);
    return found;
  }
}
