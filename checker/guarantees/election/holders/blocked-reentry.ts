import { duration } from '../../../history/duration.ts';
import type { Breach } from '../guarantees.ts';
import { losingShare } from '../losses.ts';
import { inOrder, keyName, won } from '../story.ts';
import type { Election, KeyElection } from '../terms/terms.ts';
import { lengthOf } from '../terms/time-spans.ts';

/**
 * Broken when a holder that no fault has touched campaigns again in the mode that it holds, and is refused or waits for a
 * whole lease. A lock need not offer a downgrade.
 */
export function judgeReentries(ofKey: KeyElection, { disturbances, recovery = 0 }: Election): Breach[] {
  return ofKey.terms.flatMap((term) =>
    term.reentries.flatMap((inner): Breach[] => {
      const { client, lease, successor } = term;
      const { calledAt: from, returnedAt, cancel, outcome } = inner;
      const span = { from, to: Math.min(returnedAt, cancel?.calledAt ?? ofKey.end) };
      const wasRefused = span.to === returnedAt;
      if (outcome === 'ok' || inner.mode !== term.mode || (!wasRefused && lengthOf(span) < lease)) return [];
      const hadLost = Math.min(term.endedAt, successor?.returnedAt ?? Infinity) < span.to;
      if (hadLost || disturbances.faults([client], { from: term.calledAt - lease - recovery, to: span.to }).length > 0)
        return [];
      const what = wasRefused ? 'was refused' : `waited for ${duration(lengthOf(span))}`;
      const describe = () => ({
        headline: `${client} could not re-enter ${keyName(term.key)}, which it held`,
        explanation: `${client} campaigned again under the same owner, and ${what}. No fault had touched it or the servers.`,
        story: inOrder([
          won(term),
          { time: from, who: client, text: `began to re-enter it, and ${what}`, operation: inner.call },
        ]),
      });
      const excess = wasRefused ? losingShare * term.ttl : lengthOf(span) - lease;
      const when = { ...span, time: span.to, clients: [client], excess };
      return [{ guarantee: 'recovers', anomaly: 'blocked-reentry', ofKey, ...when, describe }];
    }),
  );
}
