import { type Fault, pastFailover, aimAtNode } from '../fault.ts';

/** Stops a server in its tracks, as a long garbage collection or a frozen virtual machine does. */
export const pause: Fault = {
  name: 'pause',
  effect: 'servers',
  actsOn: 'servers',
  occupies: 'process',
  holdMs: pastFailover,
  aim: (context, choice) => aimAtNode(context, choice, 'was paused', (servers, node) => servers.pause(node)),
};
