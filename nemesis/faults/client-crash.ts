import { actorOf, type Fault, aimAtClients } from '../fault.ts';

/** Kills the clients' processes, which forget everything, and restarts them once their leases have run out. */
export const clientCrash: Fault = {
  name: 'client-crash',
  effect: 'crash',
  actsOn: 'actors',
  occupies: 'process',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  aim: async (context, choice) =>
    aimAtClients(context, choice, 'crashed', (client) => actorOf(client, 'crash').crash()),
};
