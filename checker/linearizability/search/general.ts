import { BadHistory, type Operation } from '../../history/history.ts';
import { illegal, isOneOf, required, statesOf, type AnyModel } from '../model.ts';
import { nameOf, watched, type UnknownGroup } from './alike.ts';
import { withMember } from './ascending.ts';
import type { Attempt, Search } from './attempt.ts';
import type { Budget } from './budget.ts';
import { PositionCache, type SearchPosition } from './cache.ts';
import { MergedSweep } from './merged-sweep.ts';
import { StateComparison } from './states.ts';

/** The operations of an order, latest first. */
interface OrderTrail {
  op: number;
  previous: OrderTrail | undefined;
}

interface SearchNode extends SearchPosition {
  trail: OrderTrail | undefined;
  /** The earliest return among the pending operations. */
  now: number;
  /** The last pending operation that was tried from here, or -1. */
  tried: number;
  cached: boolean;
  /** The operation whose step leads here from the node below on the stack, or -1 if it is not that simple. */
  via: number;
}

/** One depth-first walk, which tries the pending operations in an order of its own. */
interface Walk {
  byReturn: boolean;
  stack: SearchNode[];
  /** By rank, its dead ends from which no unknown operation has been tried yet. The last list is never empty. */
  postponed: SearchNode[][];
  /** The latest return that it has reached. */
  reached: number;
  /** Its dead ends, where those that it met while it was behind count several times. */
  waste: number;
}

const isOver = ({ stack, postponed }: Walk) => stack.length === 0 && postponed.length === 0;

/** The walk that is ahead may meet this many dead ends for each one of the other. */
const leadersShare = 4;
const deadEndsInATurn = 16;
/**
 * Deeper down a stack than this, only one node in this many keeps its state. Keeping all makes garbage collection slow.
 */
const statesKept = 32;
/** A small integer, because one `Infinity` would make V8 keep every node's `now` as a number on the heap. */
const afterEverything = 2 ** 31 - 1;
/** What a sweep holds for a state grows with the number of groups, and what it does there with the square. */
const mostGroupsInASweep = 256;
const forgotten = Symbol('forgotten');
/** The search goes back over this many events for another order of the known operations before it uses an unknown one. */
const eventsPerUnknown = 32;

/**
 * Wing and Gong's depth-first search with Lowe's cache, for any model. Operations that take effect soon after their
 * calls are best tried in the order of their calls, and others in the order of their returns. So two walks take turns,
 * one for each order, and share the cache.
 *
 * A walk tries unknown operations only from a dead end, and postpones that while its stack has a node of a higher rank.
 * So it does not spend one where another order of the known ones would do, and then lack it much later.
 *
 * Every cached position has been explored, or waits on a stack, or is postponed, so there is no order once none waits.
 * A position is cached when its known operations have all been tried. One that an unknown operation leads to is cached
 * at first sight, so that it shuts out all that reach the same state with more unknown operations.
 */
export class GeneralSearch {
  fitsUntil = 0;
  work = 0;
  /** Whether the model has told apart unknown operations that were taken to be alike, say by their process. */
  toldApart = false;
  readonly known: number[] = [];
  readonly unknown: UnknownGroup[] = [];
  readonly readOnly: Uint8Array;
  /** Where `nodeAfter` gathers a node's operations, so that the node keeps no spare room. */
  private readonly gathered: number[] = [];
  private readonly kinds: (string | undefined)[] | undefined;
  private furthest: OrderTrail | undefined;
  private unknownCount = 0;
  private readonly cache: PositionCache;

  constructor(
    readonly operations: readonly Operation[],
    readonly model: AnyModel,
    /**
     * `reusable` lets an unknown operation take effect any number of times, which can only add orders. `timely` has
     * it take effect before its client gave up, which can only lose orders.
     */
    private readonly unknowns: 'alike' | 'distinct' | 'reusable' | 'timely',
    states: StateComparison,
    private readonly budget: Budget,
  ) {
    this.cache = new PositionCache(states);
    this.readOnly = new Uint8Array(operations.length);
    this.kinds = model.kindOf && operations.map(model.kindOf);
    const groups = new Map<string | number, number[]>();
    for (let op = 0; op < operations.length; op++) {
      const operation = operations[op];
      if (model.readOnly?.(operation)) this.readOnly[op] = 1;
      const isUnknown = operation.outcome === 'info' && !this.readOnly[op];
      const assumed = isUnknown && unknowns === 'timely' && operation.return !== undefined;
      if (assumed || required(model, operation)) this.known.push(op);
      if (assumed || !isUnknown) continue;
      const name = unknowns === 'distinct' ? op : (this.kinds?.[op] ?? nameOf(operation) ?? op);
      this.unknownCount++;
      if (!groups.get(name)?.push(op)) groups.set(name, [op]);
    }
    for (const ops of groups.values()) {
      const first = operations[ops[0]];
      const mayDiffer = ops.length > 1 && this.kinds?.[ops[0]] === undefined;
      this.unknown.push({ ops, shown: mayDiffer ? watched(first, () => (this.toldApart = true)) : first });
    }
  }

  run(mostWork: number): number[] | 'stuck' | 'gave-up' {
    const root = this.nodeAfter(this.model.initial, 0, [], [], undefined);
    let [walk, other] = [false, true].map((byReturn): Walk => ({
      byReturn,
      stack: [{ ...root }],
      postponed: [],
      reached: 0,
      waste: 0,
    }));
    while (!isOver(walk) || !isOver(other)) {
      if (!isOver(other) && (isOver(walk) || walk.waste > other.waste + deadEndsInATurn)) {
        [walk, other] = [other, walk];
      }
      const { stack, postponed } = walk;
      const node = stack[stack.length - 1];
      if (this.toldApart || this.work + (this.cache.comparisons >> 4) > mostWork) return 'gave-up';
      if (postponed.length > 0 && (node === undefined || this.rankOf(node) < postponed.length - 1)) {
        this.tryUnknown(postponed.at(-1)!.pop()!, walk);
        while (postponed.length > 0 && !postponed.at(-1)?.length) postponed.pop();
        continue;
      }
      if (node.pending.length === 0) return orderOf(node.trail);
      if (node.now > walk.reached) walk.reached = node.now;
      if (node.now > this.fitsUntil) {
        this.fitsUntil = node.now;
        this.furthest = node.trail;
      }
      if (node.state === forgotten) this.recallStates(walk.stack);
      if (this.tryKnown(node, walk)) continue;
      walk.stack.pop();
      walk.waste += walk.reached >= other.reached ? 1 : leadersShare;
      const isNew = node.cached || this.cache.add(node);
      if (isNew && this.unknown.length > 0) (postponed[this.rankOf(node) - 1] ??= []).push(node);
    }
    return this.toldApart ? 'gave-up' : 'stuck';
  }

  /**
   * The known operations, without most reads before the point at which this search is stuck. Leaving out a read can
   * only add orders. One stays a little after each unknown operation that was needed, to show that it has been spent.
   */
  withFewerReads(): number[] {
    const { operations, readOnly } = this;
    const kept = new Set<number>();
    const wanted: number[] = [];
    let now = 0;
    for (const op of orderOf(this.furthest)) {
      const { call, outcome } = operations[op];
      now = Math.max(now, call);
      if (outcome === 'info') wanted.push(now + eventsPerUnknown);
      for (; readOnly[op] && wanted[0] < call; wanted.shift()) kept.add(op);
    }
    const recent = this.fitsUntil - eventsPerUnknown;
    return this.known.filter((op) => !readOnly[op] || kept.has(op) || operations[op].return! > recent);
  }

  /** Higher for a node that has come further, or has used fewer unknown operations. At least 1. */
  private rankOf({ now, spent }: SearchNode): number {
    return Math.floor(now / eventsPerUnknown) + this.unknownCount - spent.length + 1;
  }

  /** Tries the next of the node's pending operations. Returns false if none was left. */
  private tryKnown(node: SearchNode, { byReturn, stack }: Walk): boolean {
    const { operations } = this;
    const { pending } = node;
    let op = -1;
    for (let at = 0; at < pending.length && (byReturn || op < 0); at++) {
      const other = pending[at];
      const untried = node.tried < 0 || (byReturn ? this.returnsFirst(node.tried, other) : node.tried < other);
      if (untried && this.readOnly[other] === 0 && (op < 0 || this.returnsFirst(other, op))) op = other;
    }
    if (op < 0) return false;
    node.tried = op;
    if (this.kinds && this.hasEarlierTwin(op, pending)) return true;
    const result = this.step(node.state, operations[op], pending.length);
    if (result === illegal) return true;
    const trail = { op, previous: node.trail };
    if (isOneOf(result)) {
      for (const state of statesOf(result)) {
        this.pushIfNew(this.nodeAfter(state, node.called, pending, node.spent, trail), stack);
      }
      return true;
    }
    const child = this.nodeAfter(result, node.called, pending, node.spent, trail);
    child.via = op;
    this.pushIfNew(child, stack);
    const deep = stack.length - statesKept;
    if (deep > 0 && deep % statesKept !== 0 && stack[deep].via >= 0) stack[deep].state = forgotten;
    return true;
  }

  /** Computes again the states at the top of a stack. */
  private recallStates(stack: readonly SearchNode[]): void {
    for (let at = stack.findLastIndex(({ state }) => state !== forgotten) + 1; at < stack.length; at++) {
      stack[at].state = this.step(stack[at - 1].state, this.operations[stack[at].via], 0);
    }
  }

  /** The parts of one call that was split share their return, and must still be in an order. */
  private returnsFirst(op: number, other: number): boolean {
    const difference = this.operations[op].return! - this.operations[other].return!;
    return difference === 0 ? op < other : difference < 0;
  }

  /** Of operations with one effect, any order can use the first to return in place of another. */
  private hasEarlierTwin(op: number, pending: readonly number[]): boolean {
    const kind = this.kinds![op];
    return kind !== undefined && pending.some((other) => this.kinds![other] === kind && this.returnsFirst(other, op));
  }

  private pushIfNew(node: SearchNode, stack: SearchNode[]): void {
    if (!this.isDoomed(node) && !this.cache.covers(node)) stack.push(node);
  }

  private isDoomed({ state, pending }: SearchNode): boolean {
    const { model, operations } = this;
    if (model.rulesOut === undefined) return false;
    for (const op of pending) if (model.rulesOut(state, operations[op])) return true;
    return false;
  }

  private tryUnknown({ state, called, pending, spent, trail, now }: SearchNode, { stack }: Walk): void {
    const { operations, cache } = this;
    for (const group of this.unknown) {
      const { ops, shown } = group;
      if (operations[ops[0]].call > now) break;
      const op = ops.find((op) => !spent.includes(op));
      if (op === undefined || operations[op].call > now) continue;
      const compared = cache.comparisons;
      for (const next of statesOf(this.step(state, shown, pending.length + spent.length * ops.length))) {
        if (next !== state) group.example ??= [state, next];
        const more = this.unknowns === 'reusable' ? spent : withMember(spent, op);
        const node = this.nodeAfter(next, called, pending, more, { op, previous: trail });
        node.cached = true;
        if (!this.isDoomed(node) && cache.add(node)) stack.push(node);
      }
      this.budget.spend((cache.comparisons - compared) >> 2);
    }
  }

  /** `breadth` is the length of the lists that go with this step, which the budget should count. */
  private step(state: unknown, operation: Operation, breadth: number): unknown {
    this.work++;
    this.budget.spend(8 + (breadth >> 4));
    return this.model.step(state, operation);
  }

  private fits(state: unknown, op: number): boolean {
    const result = this.step(state, this.operations[op], 0);
    return isOneOf(result) ? statesOf(result).length > 0 : result !== illegal;
  }

  /** Leaves out the trail's last operation, takes every read that fits, and admits the calls that precede the next return. */
  private nodeAfter(
    state: unknown,
    called: number,
    pending: readonly number[],
    spent: readonly number[],
    trail: OrderTrail | undefined,
  ): SearchNode {
    const { operations, known, readOnly, gathered } = this;
    const taken = trail === undefined ? -1 : trail.op;
    const open = pending.length;
    let now = afterEverything;
    let kept = 0;
    for (let at = 0; at < open || (called < known.length && operations[known[called]].call < now); at++) {
      const op = at < open ? pending[at] : known[called++];
      if (op === taken) continue;
      if (readOnly[op] === 1 && this.fits(state, op)) trail = { op, previous: trail };
      else {
        gathered[kept++] = op;
        const end = operations[op].return!;
        if (end < now) now = end;
      }
    }
    return { state, called, pending: gathered.slice(0, kept), spent, trail, now, tried: -1, cached: false, via: -1 };
  }
}

function orderOf(last: OrderTrail | undefined): number[] {
  const order: number[] = [];
  for (let step = last; step !== undefined; step = step.previous) order.push(step.op);
  return order.reverse();
}

/** Whether the operations of a search that gave up have no order even by rules that allow more orders. */
function isRefuted(search: GeneralSearch, states: StateComparison, effort: number, mostWork: number, budget: Budget) {
  const { operations, model, known, fitsUntil } = search;
  const until = fitsUntil + eventsPerUnknown * 8 ** effort;
  const sweeps = (ops: readonly number[]) => new MergedSweep(search, mostWork, budget).refutes(ops, until);
  try {
    if (new GeneralSearch(operations, model, 'reusable', states, budget).run(mostWork / 2) === 'stuck') return true;
    if (search.unknown.length > mostGroupsInASweep) return false;
    const fewer = search.withFewerReads();
    return (sweeps(fewer) || (effort > 0 && fewer.length < known.length && sweeps(known))) && !search.toldApart;
  } catch (error) {
    // The model may throw in a state that no true order reaches.
    if (error instanceof BadHistory) return false;
    throw error;
  }
}

export function generalSearch(model: AnyModel): Search {
  return (operations, effort, budget): Attempt => {
    const mostWork = (20_000 + 100 * operations.length) * 8 ** effort;
    const states = new StateComparison(model);
    let unknowns: 'alike' | 'distinct' = 'alike';
    let search = new GeneralSearch(operations, model, unknowns, states, budget);
    let ending = search.run(mostWork);
    if (search.toldApart) {
      search = new GeneralSearch(operations, model, (unknowns = 'distinct'), states, budget);
      ending = search.run(mostWork);
    }
    const { fitsUntil, unknown, work } = search;
    if (ending === 'gave-up' && unknown.length > 0) {
      // A missing enqueue shows only long after its call, too far for backtracking. Often only the answer was lost.
      const found = new GeneralSearch(operations, model, 'timely', states, budget).run(mostWork / 2);
      if (typeof found !== 'string') return { verdict: 'pass', order: () => found };
      if (isRefuted(search, states, effort, mostWork, budget)) ending = 'stuck';
    }
    if (ending === 'stuck' && states.metCollection) {
      // A model may depend on the order of a Map or a Set, as a cache that evicts its oldest entry does.
      const ordered = new GeneralSearch(operations, model, unknowns, new StateComparison(model, true), budget);
      const found = ordered.run(20_000 + 4 * work);
      if (typeof found !== 'string') ending = found;
    }
    const order = ending;
    if (typeof order !== 'string') return { verdict: 'pass', order: () => order };
    return { verdict: order === 'stuck' ? 'violation' : 'inconclusive', fitsUntil };
  };
}
