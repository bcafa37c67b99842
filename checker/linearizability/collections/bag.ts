import { mix } from '../search/states.ts';

/**
 * An immutable multiset of small integers. All versions of one bag share a table of counts, which holds the version
 * that was last used, and each other version is a change to a neighbour (Baker's trick). So a step forward or back
 * costs the same however many members there are.
 */
export class Bag {
  /** The version that differs from this one by one `member`. It is absent on the version that the table holds. */
  private neighbour: Bag | undefined = undefined;
  protected member = 0;
  /** How many more of `member` this version has than its neighbour. */
  protected surplus = 0;

  private constructor(
    private readonly counts: Map<number, number>,
    readonly size: number,
    readonly hash: number,
  ) {}

  static of(members: Iterable<number>): Bag {
    let bag = new Bag(new Map(), 0, 0);
    for (const member of members) bag = bag.with(member, 1);
    return bag;
  }

  has(member: number): boolean {
    return this.table().has(member);
  }

  /** The bag with `change` more of a member. */
  with(member: number, change: number): Bag {
    const next = new Bag(
      this.table(),
      this.size + change,
      (this.hash + Math.imul(change, mix(member, 0x5bd1e995))) | 0,
    );
    this.handOver(next, member, change);
    return next;
  }

  /** Ascending, each as often as it is there. */
  members(): number[] {
    return [...this.table()].flatMap(([member, count]) => Array<number>(count).fill(member)).sort((a, b) => a - b);
  }

  /** For two versions of one bag. */
  equals(other: Bag): boolean {
    this.table();
    const differences = new Map<number, number>();
    for (let version = other; version.neighbour !== undefined; version = version.neighbour) {
      differences.set(version.member, (differences.get(version.member) ?? 0) + version.surplus);
    }
    return [...differences.values()].every((difference) => difference === 0);
  }

  /** Moves the table from this version to one that has `change` more of a member. */
  private handOver(next: Bag, member: number, change: number): void {
    const count = (this.counts.get(member) ?? 0) + change;
    if (count === 0) this.counts.delete(member);
    else this.counts.set(member, count);
    next.neighbour = undefined;
    this.neighbour = next;
    this.member = member;
    this.surplus = -change;
  }

  private table(): Map<number, number> {
    if (this.neighbour === undefined) return this.counts;
    const path: Bag[] = [this];
    for (let version: Bag | undefined = this.neighbour; version; version = version.neighbour) path.push(version);
    for (let at = path.length - 1; at > 0; at--)
      path[at].handOver(path[at - 1], path[at - 1].member, path[at - 1].surplus);
    return this.counts;
  }
}

/** The part of a model that tells which bags are the same. */
export const bagIdentity = {
  identity: { hash: (bag: Bag) => bag.hash, same: (a: Bag, b: Bag) => a.equals(b) },
  fingerprint: (bag: Bag) => bag.members().join(),
};
