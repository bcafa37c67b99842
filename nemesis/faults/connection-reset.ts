import { z } from 'zod';
import { type Heal, healAll, type Link } from '../cluster.ts';
import { type Fault, onClients, type Strike } from '../fault.ts';
import type { Rule } from '../rule.ts';

/** Resets the open connections. A client that opens one for each request seldom has any, so its next one is reset. */
function resetOnce(): Rule {
  let done = false;
  return ({ kind }) => {
    if (kind !== 'open' && (done || kind !== 'reply')) return 0;
    done = true;
    return 'reset';
  };
}

/** Resets a link's connections now, and again every half TTL, which leaves a client time to connect in between. */
function keepResetting(link: Link, strike: Strike): Heal {
  let heal = link.apply(resetOnce());
  const cancel = strike.clock.after(strike.ttlMs / 2, () => {
    const landed = heal();
    heal = healAll([() => landed, keepResetting(link, strike)]);
  });
  return () => {
    cancel();
    return heal();
  };
}

const refusing: Rule = ({ kind }) => (kind === 'open' || kind === 'connect' ? 'reset' : 0);

const parameters = z.object({ refuse: z.boolean('give true or false').optional() });

/** Breaks the clients' connections, as a load balancer that restarts does. Unless it refuses, they can connect again at once. */
export const connectionReset: Fault<z.infer<typeof parameters>> = {
  name: 'connection-reset',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: ({ ttlMs }) => 1.2 * ttlMs,
  parameters,
  aim: (strike, { refuse }) =>
    refuse
      ? onClients(strike, 'began to have connections reset and refused', ({ link }) => link.apply(refusing))
      : onClients(strike, 'began to have connections reset', ({ link }) => keepResetting(link, strike)),
};
