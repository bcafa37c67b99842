import { countWhile } from '../../count-while.ts';
import type { Grant, HeldGrant } from './grants.ts';

/** Answers who else certainly held one key, in logarithmic time. */
export class Holders {
  /** In the order in which their holds began. */
  readonly grants: readonly HeldGrant[];
  /**
   * For each prefix of `grants`: the hold that lasts longest, then the longest of any other owner. Whichever owner
   * asks, its longest-lasting rival is one of those two.
   */
  readonly #longest: HeldGrant[][] = [[]];

  constructor(grants: readonly Grant[]) {
    this.grants = grants.filter((grant): grant is HeldGrant => grant.certain !== undefined);
    for (const grant of this.grants) {
      const ranked = [...this.#longest.at(-1)!, grant].sort(
        (a, b) => b.certain.until.position - a.certain.until.position,
      );
      this.#longest.push([ranked[0], ...ranked.filter(({ owner }) => owner !== ranked[0].owner).slice(0, 1)]);
    }
  }

  /** A hold by someone other than `owner` that began before one position and ended after another. */
  rival(owner: string, beganBefore: number, endedAfter: number): HeldGrant | undefined {
    const begun = countWhile(this.grants, ({ certain }) => certain.from.position < beganBefore);
    return this.#longest[begun].find((grant) => grant.owner !== owner && grant.certain.until.position > endedAfter);
  }
}
