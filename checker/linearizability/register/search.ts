import type { Operation } from '../../history/history.ts';
import { cutAfter, type Search } from '../search/attempt.ts';
import type { Budget } from '../search/budget.ts';
import { RegisterColumns, type Register } from './columns.ts';
import { GreedySearch } from './greedy-search.ts';
import { orderOf } from './order.ts';
import { Sweep, type SweepBounds } from './sweep.ts';

function boundsAt(effort: number, overflow: SweepBounds['overflow']): SweepBounds {
  return { overflow, variants: 2 ** effort, width: (overflow === 'drop' ? 32 : 256) * 4 ** effort };
}

/** Whether the operations from the position `from` on have no order, whatever the earlier ones left behind. */
export function refuted(
  operations: readonly Operation[],
  register: Register,
  from: number,
  effort: number,
  budget: Budget,
): boolean | 'too-wide' {
  budget.spend(operations.length >> 2);
  const ending = new Sweep(RegisterColumns.of(operations, register, from), boundsAt(effort, 'merge'), budget).run();
  return ending === 'too-wide' ? ending : ending === 'stuck';
}

/**
 * Looks for an order by a greedy search, and then among the most promising configurations. Where none is left, looks
 * around that spot for a proof.
 */
export function registerSearch(register: Register): Search {
  return (operations, effort, budget, greedyFailed) => {
    budget.spend(operations.length >> 2);
    const columns = RegisterColumns.of(operations, register);
    const order = effort === 0 && !greedyFailed ? new GreedySearch(columns).run(budget) : undefined;
    if (order) return { verdict: 'pass', order: () => Array.from(order, (op) => columns.source[op]) };
    const sweep = new Sweep(columns, boundsAt(effort, 'drop'), budget);
    const ending = sweep.run();
    if (typeof ending !== 'string') return { verdict: 'pass', order: () => orderOf(columns, ending.trail) };
    const fitsUntil = sweep.position;
    if (sweep.exact) return { verdict: 'violation', fitsUntil };

    const stuck = operations.findLastIndex(({ call }) => call < fitsUntil);
    for (let reach = 4; reach < 4 * Math.max(operations.length, 2); reach *= 4) {
      const from = operations[stuck - reach]?.call ?? 0;
      const to = operations[stuck + reach]?.call ?? Infinity;
      const found = refuted(cutAfter(operations, to, true), register, from, effort, budget);
      if (found === true) return { verdict: 'violation', fitsUntil };
      if (found === 'too-wide') break;
    }
    return { verdict: 'inconclusive', fitsUntil };
  };
}
