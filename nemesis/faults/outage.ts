import { healAll } from '../cluster.ts';
import { type Fault, serversOf } from '../fault.ts';

/** Kills every server at once, and later restarts them all on their data. */
export const outage: Fault = {
  name: 'outage',
  effect: 'servers',
  actsOn: 'servers',
  occupies: 'process',
  // Shorter than a lease, so that a store which forgets one can grant it again while its owner still relies on it.
  holdMs: ({ ttlMs }) => ttlMs / 2,
  async aim(context) {
    const servers = serversOf(context);
    return {
      description: 'every server was killed',
      targets: servers.nodes,
      inject: async () => healAll(await Promise.all(servers.nodes.map((node) => servers.kill(node)))),
    };
  },
};
