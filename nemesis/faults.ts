import type { Fault } from './fault.ts';
import { clientCrash } from './faults/client-crash.ts';
import { clientCut } from './faults/client-cut.ts';
import { clientPause } from './faults/client-pause.ts';
import { clientShutdown } from './faults/client-shutdown.ts';
import { clockDrift } from './faults/clock-drift.ts';
import { clockJump } from './faults/clock-jump.ts';
import { connectionReset } from './faults/connection-reset.ts';
import { dataLoss } from './faults/data-loss.ts';
import { kill } from './faults/kill.ts';
import { latency } from './faults/latency.ts';
import { lostReply } from './faults/lost-reply.ts';
import { outage } from './faults/outage.ts';
import { partition } from './faults/partition.ts';
import { pause } from './faults/pause.ts';
import { slowReply } from './faults/slow-reply.ts';

export const allFaults: readonly Fault[] = [
  partition,
  pause,
  kill,
  outage,
  dataLoss,
  clientPause,
  clientCut,
  lostReply,
  slowReply,
  latency,
  connectionReset,
  clientCrash,
  clientShutdown,
  clockDrift,
  clockJump,
];

export function faultNamed(name: string): Fault {
  const fault = allFaults.find((known) => known.name === name);
  if (!fault) throw new Error(`there is no fault "${name}"`);
  return fault;
}

/** The faults that a name such as `kill+client-cut` makes overlap. A plain name has one part. */
export const partsOf = (name: string): string[] => name.split('+').map((part) => part.trim());

/** The parts of all these names. */
export const faultsIn = (...names: readonly string[]): Fault[] => names.flatMap(partsOf).map(faultNamed);
