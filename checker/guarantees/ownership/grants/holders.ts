import { countWhile } from '../../../count-while.ts';
import { keepLongest } from '../../overlaps.ts';
import type { Grant, HeldGrant } from './grants.ts';

/** Returns who else certainly held one key, in logarithmic time. */
export class Holders {
  /** In the order in which their holds began. */
  readonly grants: readonly HeldGrant[];
  /** For each prefix of `grants`, what `keepLongest` keeps of it. */
  readonly #longest: (readonly HeldGrant[])[] = [[]];

  constructor(grants: readonly Grant[]) {
    this.grants = grants.filter((grant): grant is HeldGrant => grant.certain !== undefined);
    for (const grant of this.grants) {
      this.#longest.push(keepLongest(this.#longest.at(-1)!, grant, ({ certain }) => certain.until.position));
    }
  }

  /** A hold by someone other than `owner` that began before one position and ended after another. */
  rival(owner: string, beganBefore: number, endedAfter: number): HeldGrant | undefined {
    const begun = countWhile(this.grants, ({ certain }) => certain.from.position < beganBefore);
    return this.#longest[begun].find((grant) => grant.owner !== owner && grant.certain.until.position > endedAfter);
  }
}
