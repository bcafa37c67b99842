import { z } from 'zod';
import type { DelayRule } from '../cluster.ts';
import { type Fault, onClients } from '../fault.ts';

const parameters = z.object({ 'prompt-replies': z.int('give a whole number').min(0).optional() });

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
export const slowReply: Fault<z.infer<typeof parameters>> = {
  name: 'slow-reply',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: ({ ttlMs }) => 2 * ttlMs,
  parameters,
  aim: (strike, { 'prompt-replies': prompt = 0 }) =>
    onClients(strike, 'began to get replies late', ({ link }) => link.delay(lateReplies(2 * strike.ttlMs, prompt))),
};
