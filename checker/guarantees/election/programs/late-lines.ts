import { duration } from '../../../history/duration.ts';
import type { Breach } from '../guarantees.ts';
import { keyName } from '../story.ts';
import { pipeDelay } from '../terms/freezes.ts';
import type { Election, KeyElection } from '../terms/terms.ts';
import { coveredTime } from '../terms/time-spans.ts';
import type { PrintedLine } from './copies.ts';

/**
 * A line's time is its arrival. If one came late, the terms and the work on its key may lie anywhere: what looks like a
 * breach there is in doubt, and so is the lack of one.
 */
export function withLateLines(breaches: readonly Breach[], { keys, limit, disturbances }: Election): Breach[] {
  // A line that a stall held up is left to the rule about stalls.
  function isUnexplained({ client, writtenAt: from, time: to }: PrintedLine): boolean {
    const stalls = disturbances.stalls([client], { from, to }).filter(({ of }) => of !== 'the store');
    return to - from - coveredTime({ from, to }, stalls) > 2 * pipeDelay;
  }
  const doubts = new Map<KeyElection, Breach>();
  for (const ofKey of keys) {
    const line = [...ofKey.copies.values()].flatMap(({ late }) => late).find(isUnexplained);
    if (!line) continue;
    const { client, writtenAt: from, time } = line;
    const headline = `a line of ${client} on ${keyName(ofKey.key)} arrived ${duration(time - from)} after its own timestamp`;
    doubts.set(ofKey, {
      guarantee: limit,
      anomaly: 'late-line',
      ofKey,
      from,
      to: time,
      time,
      clients: [client],
      excess: Infinity,
      doubt: `${headline}, so its terms cannot be timed; let the program write each line at once, through no pipe or file`,
      describe: () => ({ headline, explanation: '', story: [] }),
    });
  }
  const doubted = (breach: Breach) =>
    doubts.has(breach.ofKey) ? { ...breach, doubt: doubts.get(breach.ofKey)!.doubt } : breach;
  return [...doubts.values(), ...breaches.map(doubted)];
}
