import { actorOf, type Fault, onClients, pastLease } from '../fault.ts';

/** Lets a protocol's processes give up what they hold and stop, and later starts them again: scaling in and out. */
export const clientShutdown: Fault = {
  name: 'client-shutdown',
  effect: 'crash',
  clients: { needs: 'shut-down' },
  occupies: 'process',
  holdMs: pastLease,
  aim: (strike) => onClients(strike, 'shut down', (client) => actorOf(client, 'shutDown').shutDown()),
};
