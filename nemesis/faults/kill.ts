import { type Fault, strikeNode } from '../fault.ts';

/** Kills a server with SIGKILL, and later restarts it on its data. */
export const kill: Fault = {
  name: 'kill',
  strikes: 'servers',
  holdMs: ({ electionMs, ttlMs }) => electionMs + ttlMs / 2,
  aim: (cluster, choice) => strikeNode(cluster, choice, 'was killed', (servers, node) => servers.kill(node)),
};
