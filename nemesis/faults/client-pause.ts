import { type Fault, strikeClients } from '../fault.ts';

/** Freezes clients until their leases have run out and a rival has had time to take them. */
export const clientPause: Fault = {
  name: 'client-pause',
  strikes: 'clients',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  aim: async (cluster, choice) => strikeClients(cluster, choice, 'froze', (client) => client.pause()),
};
