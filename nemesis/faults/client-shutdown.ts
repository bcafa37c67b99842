import { actorOf, type Fault, strikeClients } from '../fault.ts';

/** Lets a protocol's processes give up what they hold and stop, and later starts them again: scaling in and out. */
export const clientShutdown: Fault = {
  name: 'client-shutdown',
  strikes: 'actors',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  aim: async (cluster, choice) => strikeClients(cluster, choice, 'shut down', (client) => actorOf(client).shutDown()),
};
