/** Puts stretches, given in the order of their starts, into rows in which they do not overlap, while rows last. */
export class RowPacker {
  readonly #ends: number[] = [];
  readonly #mostRows: number;

  constructor(mostRows: number) {
    this.#mostRows = mostRows;
  }

  place(from: number, to: number): number {
    const free = this.#ends.findIndex((end) => end <= from);
    const row = free >= 0 ? free : Math.min(this.#ends.length, this.#mostRows - 1);
    this.#ends[row] = Math.max(this.#ends[row] ?? to, to);
    return row;
  }
}
