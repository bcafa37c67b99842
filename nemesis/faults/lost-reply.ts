import { type Fault, onClients, onMessage } from '../fault.ts';
import type { Rule } from '../rule.ts';
import type { Place } from '../trigger.ts';

/**
 * Loses the first reply, so that it lands on a client that makes few calls too, and then one now and then. The gaps vary,
 * so that a new connection gets past its handshake and every step of an operation is hit sometimes.
 */
export function losingReplies(): Rule {
  let [untilNext, lost] = [1, 0];
  return ({ kind }) => {
    if (kind !== 'reply' || --untilNext > 0) return 0;
    untilNext = 5 + (++lost % 7);
    return 'lose';
  };
}

/** Loses what the server sends after the place's request, on its connection. Without a request, any will do. */
function losingOneReply({ request }: Place): Rule {
  let lost = 0;
  return ({ kind, direction, connection, number }) => {
    const follows = !request || (connection === request.connection && number >= request.number);
    return kind !== 'close' && direction === 'to-client' && follows && lost++ === 0 ? 'lose' : 0;
  };
}

/** Loses replies to requests that the server has applied, which exposes a client that silently retries. */
export const lostReply: Fault = {
  name: 'lost-reply',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  aim: (strike) =>
    strike.place
      ? onMessage(strike, 'reply', 'was lost', losingOneReply(strike.place))
      : onClients(strike, 'began to lose replies', ({ link }) => link.apply(losingReplies())),
};
