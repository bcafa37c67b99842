import { type Fault, aimAtClients } from '../fault.ts';

/** Loses replies to requests that the server has applied, which exposes a client that silently retries. */
export const lostReply: Fault = {
  name: 'lost-reply',
  effect: 'link',
  actsOn: 'links',
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  aim: async (context, choice) =>
    aimAtClients(context, choice, 'began to lose replies', ({ link }) => link.loseReplies()),
};
