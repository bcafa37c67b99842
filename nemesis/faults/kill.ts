import { type Fault, aimAtNode } from '../fault.ts';

/** Kills a server with SIGKILL, and later restarts it on its data. */
export const kill: Fault = {
  name: 'kill',
  effect: 'servers',
  actsOn: 'servers',
  occupies: 'process',
  holdMs: ({ electionMs, ttlMs }) => electionMs + ttlMs / 2,
  aim: (context, choice) => aimAtNode(context, choice, 'was killed', (servers, node) => servers.kill(node)),
};
