import type { Operation } from '../../history/history.ts';
import { answersFrom } from '../explain/culprit.ts';
import type { Search } from '../search/attempt.ts';

/** A number that operations raise or lower by one, or read. */
export interface UnitCounter {
  start: number;
  lowest: number;
  highest: number;
  /** 1 or -1, and 0 for a read. */
  stepOf(operation: Operation): number;
  /** What a read saw. */
  countOf?(operation: Operation): number;
}

/** The open operations that move the count in one direction. */
class OpenSteps {
  /** Latest return first. */
  private readonly known: number[] = [];
  private readonly unknown: number[] = [];

  constructor(private readonly operations: readonly Operation[]) {}

  add(op: number): void {
    const { known, operations } = this;
    if (operations[op].outcome === 'info') this.unknown.push(op);
    else known.splice(known.findLastIndex((other) => operations[other].return! > operations[op].return!) + 1, 0, op);
  }

  /** The one that returns first. One with an unknown outcome can wait for ever, so it is used last. */
  take(): number | undefined {
    return this.known.pop() ?? this.unknown.pop();
  }
}

/**
 * Goes through the returns once, and moves the count only when the operation that returns needs it. That loses no order
 * if there are no reads, as in a semaphore, or if all steps go one way, as in a counter of increments.
 */
export function countingSearch(counter: UnitCounter): Search {
  return (operations, _effort, budget) => {
    const [raising, lowering] = [new OpenSteps(operations), new OpenSteps(operations)];
    const stepsTowards = (direction: number) => (direction > 0 ? raising : lowering);
    const waitingReads = new Map<number, number[]>();
    const placed = new Set<Operation>();
    const order: number[] = [];
    let count = counter.start;

    function place(op: number): void {
      order.push(op);
      placed.add(operations[op]);
    }

    function move(direction: number): boolean {
      const op = stepsTowards(direction).take();
      if (op === undefined) return false;
      place(op);
      count += direction;
      waitingReads.get(count)?.forEach(place);
      waitingReads.delete(count);
      return true;
    }

    function admit(op: number): void {
      const operation = operations[op];
      if (operation.outcome === 'fail') return;
      const step = counter.stepOf(operation);
      if (step !== 0) return stepsTowards(step).add(op);
      if (operation.outcome === 'info') return;
      const seen = counter.countOf!(operation);
      if (seen === count) place(op);
      else if (!waitingReads.get(seen)?.push(op)) waitingReads.set(seen, [op]);
    }

    let called = 0;
    for (const due of answersFrom(operations, 0)) {
      budget.spend(1);
      while (called < operations.length && operations[called].call < due.return!) admit(called++);
      while (due.outcome === 'ok' && !placed.delete(due)) {
        const step = counter.stepOf(due) || Math.sign(counter.countOf!(due) - count);
        const blocked = count + step < counter.lowest || count + step > counter.highest;
        if (!move(blocked ? -step : step)) return { verdict: 'violation', fitsUntil: due.return! };
      }
    }
    return { verdict: 'pass', order: () => order };
  };
}
