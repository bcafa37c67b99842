import { type Fault, onNode } from '../fault.ts';

/** Kills a server with SIGKILL, and later restarts it on its data. */
export const kill: Fault = {
  name: 'kill',
  effect: 'servers',
  nodes: { count: 'one', claim: 'assumed' },
  occupies: 'process',
  holdMs: ({ electionMs, ttlMs }) => electionMs + ttlMs / 2,
  aim: (strike) => onNode(strike, 'was killed', (servers, node) => servers.kill(node)),
};
