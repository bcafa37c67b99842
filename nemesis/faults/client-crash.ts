import { actorOf, type Fault, strikeClients } from '../fault.ts';

/** Kills a protocol's processes, which forget everything, and restarts them once their leases have run out. */
export const clientCrash: Fault = {
  name: 'client-crash',
  strikes: 'actors',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  aim: async (cluster, choice) => strikeClients(cluster, choice, 'crashed', (client) => actorOf(client).crash()),
};
