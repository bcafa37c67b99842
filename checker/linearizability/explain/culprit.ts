import type { Operation } from '../../history/history.ts';
import { cutAfter, decide, type Search } from '../search/attempt.ts';
import type { Budget } from '../search/budget.ts';

/** The operations that were answered at this position or later, in the order of their returns. */
export function answersFrom(operations: readonly Operation[], position: number): Operation[] {
  return operations
    .filter((operation) => operation.outcome !== 'info' && operation.return! >= position)
    .sort((a, b) => a.return! - b.return!);
}

/**
 * Among operations that have no order, the one at whose return they first have none, given that they have one before
 * `fitsUntil`. Cutting a history shorter never loses an order, so it can gallop ahead and then bisect.
 */
export function firstImpossible(
  operations: readonly Operation[],
  search: Search,
  fitsUntil: number,
  hindsight: boolean,
  budget: Budget,
): Operation {
  const suspects = answersFrom(operations, fitsUntil);
  let [low, high] = [0, suspects.length - 1];
  for (let stride = 1; low < high; stride *= 4) {
    const probe = Math.min(low + stride - 1, (low + high) >> 1);
    const attempt = decide(search, cutAfter(operations, suspects[probe].return!, hindsight), budget);
    if (attempt.verdict === 'pass') low = probe + 1;
    else high = probe;
  }
  return suspects[low];
}

/**
 * A part of `candidates` that is still `enough`, and from which nothing can go. This is Junker's QuickXplain; it
 * favours the candidates that come first. All of them together must be enough. Once it has found `most`, it
 * stops narrowing and keeps all that is left.
 */
export function fewestOf<T>(candidates: readonly T[], enough: (kept: readonly T[]) => boolean, most: number): T[] {
  let found = 0;
  function narrow(kept: readonly T[], rest: readonly T[], grown: boolean): T[] {
    if (rest.length === 0 || (grown && enough(kept))) return [];
    if (rest.length === 1 || found >= most) {
      found++;
      return [...rest];
    }
    const [first, second] = [rest.slice(0, rest.length >> 1), rest.slice(rest.length >> 1)];
    const ofSecond = narrow([...kept, ...first], second, true);
    return [...narrow([...kept, ...ofSecond], first, ofSecond.length > 0), ...ofSecond];
  }
  return narrow([], candidates, true);
}
