import { unneeded, none, type RegisterColumns } from './columns.ts';

/** Unknown operations with one effect, in the order of their calls. */
export interface Alike {
  writes: number;
  ops: number[];
}

const nothing: readonly Alike[] = [];

/** The writes and CASes with unknown outcomes that have been called, and that some order has not used yet. */
export class UnknownOperations {
  /** By the value that they need, which is `none` for writes. */
  private readonly groups = new Map<number, Alike[]>();
  private readonly needed: Uint8Array;

  constructor(
    private readonly columns: RegisterColumns,
    private readonly until: Int32Array,
  ) {
    this.needed = new Uint8Array(until.length + 1);
  }

  any(needs: number): boolean {
    return this.needed[needs + 1] === 1;
  }

  add(op: number, now: number): void {
    const { until } = this;
    const { needs, writes } = this.columns;
    if (needs[op] !== none && until[needs[op]] < now) return;
    if (!this.any(needs[op])) this.groups.set(needs[op], []);
    this.needed[needs[op] + 1] = 1;
    this.group(this.groups.get(needs[op])!, until[writes[op]] < now ? unneeded : writes[op]).ops.push(op);
  }

  /** Those that need a value. Groups whose own value is no longer needed by `now` become one. */
  needing(needs: number, now: number): readonly Alike[] {
    if (!this.any(needs)) return nothing;
    const groups = this.groups.get(needs)!;
    for (let at = groups.length - 1; at >= 0; at--) {
      const { writes, ops } = groups[at];
      if (writes === unneeded || this.until[writes] >= now) continue;
      groups.splice(at, 1);
      const heap = this.group(groups, unneeded);
      heap.ops = heap.ops.concat(ops).sort((a, b) => a - b);
    }
    return groups;
  }

  /** Forgets one that every order has used. */
  remove(op: number): void {
    const needs = this.columns.needs[op];
    const groups = this.groups.get(needs)!;
    const at = groups.findIndex(({ ops }) => ops.includes(op));
    const { ops } = groups[at];
    ops.splice(ops.indexOf(op), 1);
    if (ops.length === 0) groups.splice(at, 1);
    if (groups.length === 0) this.needed[needs + 1] = 0;
  }

  private group(groups: Alike[], writes: number): Alike {
    let group = groups.find((group) => group.writes === writes);
    if (group === undefined) groups.push((group = { writes, ops: [] }));
    return group;
  }
}
