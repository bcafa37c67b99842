import { z } from 'zod';
import { type Fault, onClients, onMessage } from '../fault.ts';
import type { Rule } from '../rule.ts';
import type { Place } from '../trigger.ts';

const parameters = z.object({ 'prompt-replies': z.int('give a whole number').min(0).optional() });

/** Holds all that the server sends, once it has replied to `prompt` requests. `sent` requests came before the fault. */
function lateReplies(delayMs: number, prompt: number, sent: number): Rule {
  let replies = 0;
  return ({ kind, direction, number }) => {
    if (kind === 'reply' && number > sent) replies++;
    return direction === 'to-client' && (prompt === 0 || replies > prompt) ? delayMs : 0;
  };
}

/** Holds the replies to later requests too, on every connection, since a client of a quorum would not wait for just one. */
const lateFrom =
  ({ request }: Place): Rule =>
  ({ direction, number }) =>
    direction === 'to-client' && number >= (request?.number ?? 0) ? Infinity : 0;

/** Lets requests through and holds their replies back, so that a grant can arrive after its lease has run out. */
export const slowReply: Fault<z.infer<typeof parameters>> = {
  name: 'slow-reply',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  parameters,
  aim: (strike, { 'prompt-replies': prompt = 0 }) =>
    strike.place
      ? onMessage(strike, 'reply', 'was late', lateFrom(strike.place))
      : onClients(strike, 'began to get replies late', ({ link }) =>
          link.apply(lateReplies(2 * strike.ttlMs, prompt, link.sent())),
        ),
};
