import type { UnknownGroup } from './alike.ts';
import { costsOf, type Amounts } from './costs.ts';
import type { Step, StepTable } from './step-table.ts';

/** By each measure, no more than any of some orders has spent on unknown operations. */
export interface Bound {
  readonly spent: number[];
  /**
   * For each group, a bound that was found to be at most this one plus the group's cost. That holds in whatever state
   * the two meet, and it stays so, because a bound only ever falls and this one has stopped.
   */
  readonly after: Bound[];
  /** Whether it has stopped falling. Until then it belongs to one state. */
  settled: boolean;
}

/** In `after`, a bound without amounts stands for none. */
const noBound = (): Bound => ({ spent: [], after: [], settled: true });

/**
 * The states that unknown operations can lead to from some others. It keeps one bound for each state, in place of every
 * set of operations that leads there.
 *
 * An order uses an unknown operation at most once, and only after its call. So by any measure it has spent no more than
 * the operations called so far cost together, and a step that would take even the bound past that is in no order.
 */
export class Reachable {
  /** Amounts and groups that were looked at, since the owner last set it to 0. */
  work = 0;
  readonly nothingSpent: Bound;
  private readonly costs: Amounts[];
  private readonly steps: Step[];
  private readonly called: number[];
  private readonly untried: Bound[];
  /** In `after`, this stands for a group that the operations called so far do not allow. */
  private overspent = noBound();
  /** By state. */
  private readonly bounds: (Bound | undefined)[] = [];
  private readonly isQueued: boolean[] = [];
  private reached: number[] = [];
  private queue: number[] = [];

  /** The table's first columns are the groups'. */
  constructor(
    groups: readonly UnknownGroup[],
    private readonly table: StepTable,
  ) {
    this.costs = costsOf(groups);
    this.steps = groups.map(({ shown }, column) => ({ shown, column }));
    this.called = Array.from(this.costs[0], () => 0);
    this.untried = Array.from(groups, noBound);
    this.nothingSpent = { spent: [...this.called], after: [...this.untried], settled: true };
  }

  call(group: number): void {
    this.costs[group].forEach((cost, measure) => (this.called[measure] += cost));
    this.overspent = noBound();
  }

  /** All that follows from these states, which may repeat. It takes no step from a state for which `goesOn` is false. */
  from(states: readonly number[], bounds: readonly Bound[], goesOn: (state: number) => boolean): [number[], Bound[]] {
    const reached: number[] = (this.reached = []);
    const queue: number[] = (this.queue = []);
    for (let at = 0; at < states.length; at++) this.reach(states[at], bounds[at], this.nothingSpent.spent);
    for (let at = 0; at < queue.length; at++) {
      const state = queue[at];
      this.isQueued[state] = false;
      this.bounds[state]!.settled = true;
      if (goesOn(state)) this.tryGroups(state);
    }
    const found = reached.map((state) => this.bounds[state]!);
    for (let at = 0; at < reached.length; at++) this.bounds[reached[at]] = undefined;
    return [reached, found];
  }

  /** A known operation mostly moves all states alike, and then this finds every step covered without any arithmetic. */
  private tryGroups(state: number): void {
    const { bounds, overspent } = this;
    const { cells, width } = this.table;
    const bound = bounds[state]!;
    const { after } = bound;
    this.work += after.length;
    for (let group = 0; group < after.length; group++) {
      if (after[group] === overspent || after[group] === bounds[cells[state * width + group]]) continue;
      after[group] = this.tryGroup(state, bound, group);
    }
  }

  /** Returns what `after` should hold for the group. */
  private tryGroup(state: number, bound: Bound, group: number): Bound {
    const cost = this.costs[group];
    const known = bound.after[group];
    if (known.spent.length === 0 && !this.allows(bound.spent, cost)) return this.overspent;
    const next = this.table.after(state, this.steps[group]);
    if (typeof next === 'number') return this.bounds[next] === known ? known : this.reach(next, bound, cost);
    for (const one of next) this.reach(one, bound, cost);
    return known;
  }

  private allows(spent: Amounts, cost: Amounts): boolean {
    const { called } = this;
    this.work += called.length;
    for (let at = 0; at < called.length; at++) if (spent[at] + cost[at] > called[at]) return false;
    return true;
  }

  /** Lowers the state's bound to `from` plus `cost`, wherever it is higher, and returns it. */
  private reach(state: number, from: Bound, cost: Amounts): Bound {
    const { bounds, isQueued } = this;
    while (bounds.length <= state) {
      bounds.push(undefined);
      isQueued.push(false);
    }
    const old = bounds[state];
    if (old === from) return old;
    if (old === undefined) this.reached.push(state);
    const bound = old ? this.least(old, from.spent, cost) : this.sum(from, cost);
    if (bound !== old && !isQueued[state]) {
      isQueued[state] = true;
      this.queue.push(state);
    }
    return (bounds[state] = bound);
  }

  private sum(bound: Bound, cost: Amounts): Bound {
    if (cost === this.nothingSpent.spent) return bound;
    const sum = this.copyOf(bound);
    for (let at = 0; at < cost.length; at++) sum.spent[at] += cost[at];
    return sum;
  }

  /** A bound that is not settled is lowered in place: its state is still in the queue. */
  private least(old: Bound, spent: Amounts, cost: Amounts): Bound {
    this.work += cost.length;
    let at = 0;
    while (at < cost.length && old.spent[at] <= spent[at] + cost[at]) at++;
    const bound = at < cost.length && old.settled ? this.copyOf(old) : old;
    for (; at < cost.length; at++) if (spent[at] + cost[at] < bound.spent[at]) bound.spent[at] = spent[at] + cost[at];
    return bound;
  }

  private copyOf({ spent }: Bound): Bound {
    this.work += 4 * spent.length;
    return { spent: spent.slice(), after: this.untried.slice(), settled: false };
  }
}
