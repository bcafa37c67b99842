// Whether an overlap ended by itself. If we ended it, its length says more about our fault than about the lock.
import type { Breach } from '../guarantees.ts';
import { isFollowed, messagesIn } from '../terms/messages.ts';
import type { TermOverlap } from '../terms/term-overlaps.ts';
import { faultsOn, type KeyElection, type Term } from '../terms/terms.ts';
import { lengthOf } from '../terms/time-spans.ts';

export interface OverlapEnding {
  /** The leader that should have stepped down. */
  stale: Term;
  /** `itself` and `under-fault`: it said no by itself, in the second case while its fault went on. */
  by: 'itself' | 'under-fault' | 'healing' | 'reply' | 'end-of-work';
  /** For how long it was wrong, which is longer than the overlap if its rival left first. */
  wrongFor: number;
}

export function endingOf(overlap: TermOverlap, ofKey: KeyElection): OverlapEnding {
  const { earlier, later, anomaly, from } = overlap;
  const first = earlier.endedAt <= later.endedAt ? earlier : later;
  const stale = first.no ? first : anomaly === 'late-grant' ? later : earlier;
  if (!stale.no) return { stale, by: 'end-of-work', wrongFor: lengthOf(overlap) };
  const { client, lease, endedAt, certainUntil = from } = stale;
  // A fault that let the win through did not keep the leader from hearing of its loss.
  const faults = faultsOn(ofKey, client, { from: Math.min(from, endedAt - lease), to: endedAt }).filter(
    (fault) => fault.kind === 'servers' || fault.from > stale.returnedAt,
  );
  const wrongFor = Math.max(lengthOf(overlap), certainUntil - from);
  const inForce = faults.filter(({ to }) => to >= endedAt);
  if (inForce.length === 0) return { stale, by: faults.length > 0 ? 'healing' : 'itself', wrongFor };
  // Some faults let a refusal through, and servers answer again before their fault is marked as over.
  const wasTold = isFollowed(ofKey, client)
    ? messagesIn(ofKey, client, { from: endedAt - lease / 10, to: endedAt }).some(({ kind }) => kind === 'received')
    : inForce.every(({ kind }) => kind === 'servers');
  const isKeptFromStore = inForce.some(({ kind }) => kind === 'link' || kind === 'servers');
  return { stale, by: !isKeptFromStore ? 'itself' : wasTold ? 'reply' : 'under-fault', wrongFor };
}

export const endedByItself = ({ by }: OverlapEnding): boolean => by === 'itself' || by === 'under-fault';

/** How an overlap ended, and the longest that it can last. That is absent if the history shows no limit. */
export interface OverlapBound extends OverlapEnding {
  limit?: number;
}

/**
 * A short fault ends an overlap before the lock would have. Such an overlap is still bounded if others of its anomaly
 * show the lock stepping down by itself, under a fault that went on or after the same faults, and no sooner.
 */
export function overlapBounds(violations: readonly Breach[]): Map<Breach, OverlapBound> {
  const endings = violations.flatMap((breach) =>
    breach.overlap ? { breach, ...endingOf(breach.overlap, breach.ofKey) } : [],
  );
  const limits = new Map<string, number>();
  const namesOf = ({ overlap, ofKey }: Breach) => ({
    // A leader cannot tell a fault of the servers from one of its link.
    any: overlap!.anomaly === 'after-failover' ? 'cut-off-leader' : overlap!.anomaly,
    same: `${overlap!.anomaly} ${ofKey.episode?.plan.faults.join()}`,
  });
  for (const { breach, by, wrongFor } of endings.filter(endedByItself)) {
    const name = namesOf(breach)[by === 'under-fault' ? 'any' : 'same'];
    limits.set(name, Math.max(wrongFor, limits.get(name) ?? 0));
  }
  return new Map(
    endings.map(({ breach, ...ending }) => {
      const known = Math.max(...Object.values(namesOf(breach)).map((name) => limits.get(name) ?? -Infinity));
      // Rivals notice a free key sooner at some times than at others.
      const isWithin = ending.wrongFor <= known + ending.stale.lease / 2;
      const limit = endedByItself(ending) ? ending.wrongFor : isWithin ? Math.max(known, ending.wrongFor) : undefined;
      return [breach, { ...ending, limit }];
    }),
  );
}
