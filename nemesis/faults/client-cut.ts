import { type Fault, onClients, pastLease } from '../fault.ts';

/** Cuts clients off from every server for longer than a lease. What they sent meanwhile arrives late. */
export const clientCut: Fault = {
  name: 'client-cut',
  effect: 'link',
  clients: { needs: 'link' },
  holdMs: pastLease,
  aim: (strike) => onClients(strike, 'lost the network', ({ link }) => link.cut()),
};
