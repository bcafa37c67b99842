import { type Fault, onClients } from '../fault.ts';

/** Loses replies to requests that the server has applied, which exposes a client that silently retries. */
export const lostReply: Fault = {
  name: 'lost-reply',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  aim: (strike) => onClients(strike, 'began to lose replies', ({ link }) => link.loseReplies()),
};
