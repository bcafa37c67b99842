import { actorOf, type Fault, onClients, pastLease } from '../fault.ts';

/** Kills the clients' processes, which forget everything, and restarts them once their leases have run out. */
export const clientCrash: Fault = {
  name: 'client-crash',
  effect: 'crash',
  clients: { needs: 'crash' },
  occupies: 'process',
  holdMs: pastLease,
  aim: (strike) => onClients(strike, 'crashed', (client) => actorOf(client, 'crash').crash()),
};
