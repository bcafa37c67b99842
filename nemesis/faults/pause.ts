import { type Fault, pastFailover, strikeNode } from '../fault.ts';

/** Stops a server in its tracks, as a long garbage collection or a frozen virtual machine does. */
export const pause: Fault = {
  name: 'pause',
  strikes: 'servers',
  holdMs: pastFailover,
  aim: (cluster, choice) => strikeNode(cluster, choice, 'was paused', (servers, node) => servers.pause(node)),
};
