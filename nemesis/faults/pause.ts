import { type Fault, onNode, pastFailover } from '../fault.ts';

/** Stops a server in its tracks, as a long garbage collection or a frozen virtual machine does. */
export const pause: Fault = {
  name: 'pause',
  effect: 'servers',
  nodes: { count: 'one', claim: 'assumed' },
  occupies: 'process',
  holdMs: pastFailover,
  aim: (strike) => onNode(strike, 'was paused', (servers, node) => servers.pause(node)),
};
