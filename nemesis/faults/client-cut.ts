import type { Heal, Link } from '../cluster.ts';
import { type Fault, onClients, pastLease } from '../fault.ts';

/** Holds everything between a client and some servers, or all of them, until healing. */
export function cut(link: Link, isCutOff = (_host: string) => true): Heal {
  const release = link.apply(({ host }) => (isCutOff(host) ? Infinity : 0));
  const stopDropping = link.dropPackets?.(isCutOff);
  return async () => {
    // What is released while packets are still dropped would wait for TCP to send it again.
    const dropped = stopDropping !== undefined && (await stopDropping());
    return (await release()) || dropped;
  };
}

/** Cuts clients off from every server for longer than a lease. What they sent meanwhile arrives late. */
export const clientCut: Fault = {
  name: 'client-cut',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: pastLease,
  aim: (strike) => onClients(strike, 'lost the network', ({ link }) => cut(link)),
};
