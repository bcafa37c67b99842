import type { Fault } from './fault.ts';
import { clientCrash } from './faults/client-crash.ts';
import { clientCut } from './faults/client-cut.ts';
import { clientPause } from './faults/client-pause.ts';
import { clientShutdown } from './faults/client-shutdown.ts';
import { clockDrift } from './faults/clock-drift.ts';
import { kill } from './faults/kill.ts';
import { lostReply } from './faults/lost-reply.ts';
import { partition } from './faults/partition.ts';
import { pause } from './faults/pause.ts';

export const faults: readonly Fault[] = [
  partition,
  pause,
  kill,
  clientPause,
  clientCut,
  lostReply,
  clientCrash,
  clientShutdown,
  clockDrift,
];
