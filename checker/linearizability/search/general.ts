import type { Operation } from '../../history/history.ts';
import { required, statesOf, type AnyModel } from '../model.ts';
import { canonical } from '../../history/values.ts';
import { isSubset, withMember } from './ascending.ts';
import type { Attempt, Search } from './attempt.ts';
import { LimitReached, type Budget } from './budget.ts';

/** An order of some of the operations, described by those that are still open. */
interface Node {
  state: unknown;
  /** How many of the required operations have been called. */
  called: number;
  /** Those among them that have not taken effect, earliest return first. */
  pending: readonly number[];
  /** The unknown operations that have taken effect, ascending. */
  spent: readonly number[];
  trail: Trail | undefined;
}

interface Trail {
  op: number;
  previous: Trail | undefined;
}

const largestMap = 2 ** 24 - 1;
const likeness = new Set<string | symbol>(['f', 'key', 'input', 'output', 'outcome', 'error']);

/**
 * Wing and Gong's depth-first search with Lowe's cache, for any model. A node is cached when it is first seen, not
 * when it is first explored, so that one that has spent few unknown operations shuts out all that spend more.
 */
class GeneralSearch {
  fitsUntil = 0;
  /** Whether the model has told apart unknown operations that were taken to be alike, say by their process. */
  toldApart = false;
  private readonly known: number[] = [];
  /** Unknown operations that are alike, in the order of their calls, and each as the model is shown it. */
  private readonly unknown: { ops: number[]; shown: Operation }[] = [];
  private readonly readOnly: boolean[];
  private readonly seen = new Map<string | number, Map<string, (readonly number[])[]>>();
  private readonly stack: Node[] = [];
  private work = 0;
  private cached = 0;

  constructor(
    private readonly operations: readonly Operation[],
    private readonly model: AnyModel,
    /** `reusable` lets an unknown operation take effect any number of times, which can only add orders. */
    private readonly unknowns: 'alike' | 'distinct' | 'reusable',
    private readonly budget: Budget,
  ) {
    this.readOnly = operations.map((operation) => model.readOnly?.(operation) ?? false);
    const groups = new Map<string | number, number[]>();
    for (const [op, operation] of operations.entries()) {
      if (required(model, operation)) this.known.push(op);
      if (operation.outcome !== 'info' || this.readOnly[op]) continue;
      const name = unknowns === 'alike' ? (nameOf(operation) ?? op) : op;
      if (!groups.get(name)?.push(op)) groups.set(name, [op]);
    }
    for (const ops of groups.values()) {
      const get = (target: Operation, field: string | symbol): unknown => {
        this.toldApart ||= !likeness.has(field);
        return Reflect.get(target, field);
      };
      this.unknown.push({ ops, shown: ops.length > 1 ? new Proxy(operations[ops[0]], { get }) : operations[ops[0]] });
    }
  }

  get hasUnknowns(): boolean {
    return this.unknown.length > 0;
  }

  run(mostWork: number): number[] | 'stuck' | 'gave-up' {
    const { operations, model, stack } = this;
    this.offer(model.initial, 0, [], [], undefined);
    for (let node; (node = stack.pop());) {
      const { state, called, pending, spent, trail } = node;
      if (pending.length === 0) return orderOf(trail);
      if (this.work > mostWork || this.toldApart) return 'gave-up';
      const now = operations[pending[0]].return!;
      this.fitsUntil = Math.max(this.fitsUntil, now);
      // The stack gives back first what goes in last: the operation that returns first.
      for (const { ops, shown } of this.unknown) {
        if (operations[ops[0]].call > now) break;
        const op = ops.find((op) => !spent.includes(op));
        if (op === undefined || operations[op].call > now) continue;
        const more = this.unknowns === 'reusable' ? spent : withMember(spent, op);
        for (const next of this.step(state, shown)) this.offer(next, called, pending, more, { op, previous: trail });
      }
      for (let at = pending.length - 1; at >= 0; at--) {
        const op = pending[at];
        if (this.readOnly[op]) continue;
        for (const next of this.step(state, operations[op])) {
          this.offer(next, called, pending.toSpliced(at, 1), spent, { op, previous: trail });
        }
      }
    }
    return this.toldApart ? 'gave-up' : 'stuck';
  }

  private step(state: unknown, operation: Operation): readonly unknown[] {
    this.work++;
    this.budget.spend(8);
    return statesOf(this.model.step(state, operation));
  }

  /** Admits the calls that precede the next return, takes every read that fits, and stacks the node if it is new. */
  private offer(state: unknown, called: number, open: readonly number[], spent: Node['spent'], trail: Node['trail']) {
    const { operations, known } = this;
    const waits = (op: number): boolean => {
      if (!this.readOnly[op] || this.step(state, operations[op]).length === 0) return true;
      trail = { op, previous: trail };
      return false;
    };
    const pending = open.filter(waits);
    for (; called < known.length; called++) {
      const op = known[called];
      if (pending.length > 0 && operations[op].call > operations[pending[0]].return!) break;
      if (!waits(op)) continue;
      const before = pending.findLastIndex((other) => operations[other].return! < operations[op].return!);
      pending.splice(before + 1, 0, op);
    }

    const fingerprint = this.model.fingerprint?.(state) ?? canonical(state);
    this.budget.spend((pending.length + spent.length + String(fingerprint).length / 16) >> 2);
    let places = this.seen.get(fingerprint);
    if (places === undefined) this.seen.set(fingerprint, (places = new Map()));
    const place = `${called} ${pending.join()}`;
    const rivals = places.get(place);
    if (rivals === undefined) {
      if (++this.cached === largestMap) throw new LimitReached('the most states that the cache can hold');
      places.set(place, [spent]);
    } else {
      this.budget.spend(rivals.length >> 3);
      this.work += rivals.length >> 6;
      if (rivals.some((rival) => isSubset(rival, spent))) return;
      rivals.push(spent);
    }
    this.stack.push({ state, called, pending, spent, trail });
  }
}

/** Nothing, for an input that is not plain data and so cannot be compared. */
function nameOf({ f, key, input, error }: Operation): string | undefined {
  try {
    return canonical([f, key, input, error]);
  } catch {
    return undefined;
  }
}

function orderOf(last: Trail | undefined): number[] {
  const order: number[] = [];
  for (let step = last; step !== undefined; step = step.previous) order.push(step.op);
  return order.reverse();
}

export function generalSearch(model: AnyModel): Search {
  return (operations, effort, budget): Attempt => {
    const mostWork = (20_000 + 100 * operations.length) * 8 ** effort;
    let search = new GeneralSearch(operations, model, 'alike', budget);
    let ending = search.run(mostWork);
    if (search.toldApart) {
      search = new GeneralSearch(operations, model, 'distinct', budget);
      ending = search.run(mostWork);
    }
    const order = ending;
    if (typeof order !== 'string') return { verdict: 'pass', order: () => order };
    const { fitsUntil, hasUnknowns } = search;
    if (ending === 'gave-up' && hasUnknowns) {
      search = new GeneralSearch(operations, model, 'reusable', budget);
      ending = search.run(mostWork / 2);
    }
    return { verdict: ending === 'stuck' ? 'violation' : 'inconclusive', fitsUntil };
  };
}
