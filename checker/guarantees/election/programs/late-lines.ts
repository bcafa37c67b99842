import { duration } from '../../../history/duration.ts';
import type { Breach } from '../guarantees.ts';
import { keyName } from '../story.ts';
import type { Election, KeyElection } from '../terms/terms.ts';

/**
 * A line's time is its arrival. If one came late, the terms and the work on its key may lie anywhere: what looks like a
 * breach there is in doubt, and so is the lack of one.
 */
export function withLateLines(breaches: readonly Breach[], { keys, limit }: Election): Breach[] {
  const doubts = new Map<KeyElection, Breach>();
  for (const ofKey of keys) {
    const line = [...ofKey.copies.values()].flatMap(({ late }) => late).at(0);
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
