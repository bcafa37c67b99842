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

/** Breaks the clients' connections, as a load balancer that restarts does. They can connect again at once. */
export const connectionReset: Fault = {
  name: 'connection-reset',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: ({ ttlMs }) => 1.2 * ttlMs,
  aim: (strike) => onClients(strike, 'began to have connections reset', ({ link }) => keepResetting(link, strike)),
};
