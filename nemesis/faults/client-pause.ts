import { type Fault, onClients, pastLease } from '../fault.ts';

/** Freezes clients until their leases have run out and a rival has had time to take them. */
export const clientPause: Fault = {
  name: 'client-pause',
  effect: 'pause',
  clients: { needs: 'pause' },
  occupies: 'process',
  holdMs: pastLease,
  aim: (strike) => onClients(strike, 'froze', (client) => client.pause()),
};
