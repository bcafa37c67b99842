import type { DelayRule } from '../cluster.ts';
import { aimAtClients, type Fault } from '../fault.ts';

/** Holds every reply after the first `prompt` ones. A reply is all that the server sends between two requests. */
function lateReplies(delayMs: number, prompt: number): DelayRule {
  let replies = 0;
  let asked = false;
  return (direction) => {
    if (direction === 'reply' && asked) replies++;
    asked = direction === 'request';
    return direction === 'reply' && (prompt === 0 || replies > prompt) ? delayMs : 0;
  };
}

/** Lets requests through and holds their replies back, so that a grant can arrive after its lease has run out. */
export const slowReply: Fault = {
  name: 'slow-reply',
  effect: 'link',
  actsOn: 'links',
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  aim: async (context, choice) =>
    aimAtClients(context, choice, 'began to get replies late', ({ link }) =>
      link.delay(lateReplies(2 * context.ttlMs, choice.promptReplies ?? 0)),
    ),
};
