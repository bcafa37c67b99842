import { countWhile } from '../../../count-while.ts';
import type { Disturbances } from './disturbances.ts';
import type { KeyEvents, Message } from './events.ts';
import { coveredTime, lengthOf, type TimeSpan } from './time-spans.ts';

/** A client's messages and log lines about a key, within a span. */
export function messagesIn({ messages }: KeyEvents, client: string, { from, to }: TimeSpan): Message[] {
  const all = messages.get(client) ?? [];
  return all.slice(
    countWhile(all, ({ time }) => time < from),
    countWhile(all, ({ time }) => time <= to),
  );
}

/** Whether the history has a client's messages as a leader. Of an episode it has only the victim's. */
export const isFollowed = ({ messages, episode }: KeyEvents, client: string): boolean =>
  messages.has(client) && client === (episode?.plan.victim ?? client);

/** The length of a span, without the time that a client's faults and stalls took. */
export const undisturbedTime = (client: string, span: TimeSpan, disturbances: Disturbances): number =>
  lengthOf(span) - coveredTime(span, [...disturbances.faults([client], span), ...disturbances.stalls([client], span)]);

/**
 * The keys that show how often the lock sends. In a run of episodes they are those that learn, so that an episode gets
 * the same verdict when it has just ended as in the whole history.
 */
export function sampleKeys<Key extends KeyEvents>(keys: readonly Key[]): readonly Key[] {
  const learning = keys.filter(({ episode }) => episode?.plan.purpose === 'learn');
  return learning.length > 0 ? learning : keys;
}
