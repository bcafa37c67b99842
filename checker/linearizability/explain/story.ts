import { clientName } from '../../history/client-name.ts';
import type { Operation } from '../../history/history.ts';
import type { StoryLine, Violation } from '../../judgement.ts';

/** An explanation keeps to this many operations. */
export const fewOperations = 10;

/** A violation, before it is tied to its key. */
export interface Account extends Pick<Violation, 'anomaly' | 'headline' | 'explanation' | 'cycle'> {
  operations: Operation[];
}

/** How to speak of a model's operations. */
export interface Wording {
  /** What it did, or tried to do: `wrote 3`. */
  did(operation: Operation): string;
  /** `the write of 3`. */
  noun(operation: Operation): string;
}

export function named(wording: Wording, operation: Operation): string {
  return `${wording.noun(operation)} by ${clientName(operation)}`;
}

export function sentence(clause: string): string {
  return `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}

/** One line for each operation, or two for one that overlaps another: there its call matters as much as its return. */
export function storyOf(
  operations: readonly Operation[],
  culprit: Operation | undefined,
  wording: Wording,
): StoryLine[] {
  const events = operations
    .flatMap((operation) => [
      { operation, at: operation.call },
      ...(operation.outcome === 'info' ? [] : [{ operation, at: operation.return! }]),
    ])
    .sort((a, b) => a.at - b.at);
  return events.flatMap(({ operation, at }, nth): StoryLine | [] => {
    const line = (time: number | undefined, text: string) => ({
      time,
      who: clientName(operation),
      text,
      operation: Math.floor(operation.call),
    });
    if (operation.outcome === 'info') return line(operation.calledAt, `${wording.did(operation)}, and got no answer`);
    if (at === operation.call) {
      return events[nth + 1].operation === operation
        ? []
        : line(operation.calledAt, `began ${wording.noun(operation)}`);
    }
    if (operation !== culprit) return line(operation.returnedAt, wording.did(operation));
    return { ...line(operation.returnedAt, `${wording.did(operation)}  ← impossible`), impossible: true };
  });
}
