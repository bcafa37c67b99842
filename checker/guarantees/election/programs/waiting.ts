import type { KeyElection } from '../terms/terms.ts';
import { coveredTime, type TimeSpan, uncovered } from '../terms/time-spans.ts';

/**
 * The times in which we kept some copy of a program stopped. Those that waited may be standbys, which never lead, and a
 * supervisor would have started that one again.
 */
export function timesWithoutAllCopies(span: TimeSpan, { copies, waits, episode }: KeyElection): TimeSpan[] {
  if (copies.size === 0) return [];
  const during = waits.touching(span);
  return [...(episode?.clients ?? copies.keys())].flatMap((client) =>
    uncovered(
      span,
      during.filter((wait) => wait.client === client),
    ),
  );
}

/** For how much of a span the slowest copy was starting, which is no wait. */
export const startingTime = (span: TimeSpan, { copies }: KeyElection): number =>
  Math.max(0, ...[...copies.values()].map(({ starts }) => coveredTime(span, starts)));
