import { cas } from './cas.ts';
import { contract } from './contract.ts';
import { ownership } from './ownership.ts';
import { assignment } from './protocols/assignment.ts';
import { deployFailover } from './protocols/deploy-failover.ts';
import { discovery } from './protocols/discovery.ts';
import { standbyLock } from './protocols/standby-lock.ts';
import { viewBarrier } from './protocols/view-barrier.ts';
import { watch } from './watch.ts';
import type { Workload } from './workload.ts';

/** What runs when no workload is named. */
export const suite: readonly Workload[] = [contract, cas, ownership, watch];

export const workloads: readonly Workload[] = [
  ...suite,
  assignment,
  deployFailover,
  viewBarrier,
  discovery,
  standbyLock,
];
