import type { Operation } from '../../history/history.ts';
import { cutAfter, type Attempt, type Search } from '../search/attempt.ts';
import type { Budget } from '../search/budget.ts';
import { RegisterColumns, type Register } from './columns.ts';
import { GreedySearch } from './greedy-search.ts';
import { orderOf } from './order.ts';
import { Sweep, type SweepBounds } from './sweep.ts';
import { WindowTooNarrow, type Past } from './window.ts';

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

/** Whether ever more operations around a position have no order. In a window, it never goes back before the `past`. */
export function refutedAround(
  given: readonly Operation[],
  register: Register,
  position: number,
  past: Past | undefined,
  effort: number,
  budget: Budget,
): boolean | 'too-wide' {
  const operations = past ? given.filter(({ call }) => !past.overwritten.has(call)) : given;
  const stuck = operations.findLastIndex(({ call }) => call < position);
  for (let reach = 4; reach < 4 * Math.max(operations.length, 2); reach *= 4) {
    const from = Math.max(operations[stuck - reach]?.call ?? 0, past?.from ?? 0);
    const to = operations[stuck + reach]?.call ?? Infinity;
    const found = refuted(cutAfter(operations, to, true), register, from, effort, budget);
    if (found !== false) return found;
  }
  return false;
}

/** Looks for an order among the most promising configurations. It says `violation` only if it has kept them all. */
export function swept(columns: RegisterColumns, effort: number, budget: Budget): Attempt {
  const sweep = new Sweep(columns, boundsAt(effort, 'drop'), budget);
  const ending = sweep.run();
  if (typeof ending !== 'string') return { verdict: 'pass', order: () => orderOf(columns, ending.trail) };
  return { verdict: sweep.exact ? 'violation' : 'inconclusive', fitsUntil: sweep.position };
}

/** Whether more effort is of no use to a window in which neither an order nor a proof was found. */
export function needsWiderWindow({ verdict }: Attempt, proof: false | 'too-wide', effort: number): boolean {
  return (verdict === 'violation' && proof === false) || effort >= 2;
}

/**
 * Looks for an order by a greedy search, and then among the most promising configurations. Where none is left, looks
 * around that spot for a proof.
 *
 * With a `past` the operations are a window. An order then goes on from the one that the past knows, and a proof holds
 * for any past. It throws `WindowTooNarrow` if neither is to be had.
 */
export function registerSearch(register: Register, past?: Past): Search {
  const rest: Register = past
    ? { initial: past.value, access: (one) => (past.placed.has(one.call) ? undefined : register.access(one)) }
    : register;
  return (operations, effort, budget, greedyFailed) => {
    budget.spend(operations.length >> 2);
    const columns = RegisterColumns.of(operations, rest);
    const order = effort === 0 && !greedyFailed ? new GreedySearch(columns).run(budget) : undefined;
    if (order) return { verdict: 'pass', order: () => Array.from(order, (op) => columns.source[op]) };
    const attempt = swept(columns, effort, budget);
    if (attempt.verdict === 'pass' || (attempt.verdict === 'violation' && !past)) return attempt;
    const { fitsUntil } = attempt;
    const found = refutedAround(operations, register, fitsUntil, past, effort, budget);
    if (past && found !== true && needsWiderWindow(attempt, found, effort)) throw new WindowTooNarrow();
    return { verdict: found === true ? 'violation' : 'inconclusive', fitsUntil };
  };
}
