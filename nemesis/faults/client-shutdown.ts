import { actorOf, type Fault, aimAtClients } from '../fault.ts';

/** Lets a protocol's processes give up what they hold and stop, and later starts them again: scaling in and out. */
export const clientShutdown: Fault = {
  name: 'client-shutdown',
  effect: 'crash',
  actsOn: 'actors',
  occupies: 'process',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  aim: async (context, choice) =>
    aimAtClients(context, choice, 'shut down', (client) => actorOf(client, 'shutDown').shutDown()),
};
