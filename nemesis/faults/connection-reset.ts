import type { Heal, Link } from '../cluster.ts';
import { type Fault, onClients, type Strike } from '../fault.ts';

/** A client that opens a connection for each request seldom has one, so the first reset is tried this often. */
const retryMs = 5;

/** Resets a link's connections now, and again every half TTL, which leaves a client time to connect in between. */
function keepResetting(link: Link, { clock, ttlMs }: Strike): Heal {
  let landed = false;
  let cancel: () => void;
  function reset(): void {
    if (link.reset()) landed = true;
    cancel = clock.after(landed ? ttlMs / 2 : retryMs, reset);
  }
  reset();
  return async () => {
    cancel();
    return landed;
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
