import { type Fault, aimAtClients } from '../fault.ts';

/** Freezes clients until their leases have run out and a rival has had time to take them. */
export const clientPause: Fault = {
  name: 'client-pause',
  effect: 'pause',
  actsOn: 'clients',
  occupies: 'process',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  aim: async (context, choice) => aimAtClients(context, choice, 'froze', (client) => client.pause()),
};
