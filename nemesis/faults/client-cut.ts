import { type Fault, aimAtClients } from '../fault.ts';

/** Cuts clients off from every server for longer than a lease. What they sent meanwhile arrives late. */
export const clientCut: Fault = {
  name: 'client-cut',
  effect: 'link',
  actsOn: 'links',
  holdMs: ({ ttlMs }) => 1.6 * ttlMs,
  aim: async (context, choice) => aimAtClients(context, choice, 'lost the network', ({ link }) => link.cut()),
};
