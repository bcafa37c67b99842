import { healAll } from '../cluster.ts';
import { type Fault } from '../fault.ts';

/** Kills every server at once, and later restarts them all on their data. */
export const outage: Fault = {
  name: 'outage',
  effect: 'servers',
  nodes: { count: 'all', claim: 'assumed' },
  onRequest: true,
  occupies: 'process',
  // Shorter than a lease, so that a store which forgets one can grant it again while its owner still relies on it.
  holdMs: ({ ttlMs }) => ttlMs / 2,
  aim: ({ nodes, servers }) => ({
    description: 'every server was killed',
    targets: nodes,
    inject: async () => healAll(await Promise.all(nodes.map((node) => servers!.kill(node)))),
  }),
};
