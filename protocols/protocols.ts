import type { Workload } from '../workloads/workload.ts';
import { assignment } from './assignment/protocol.ts';
import { deployFailover } from './deploy-failover/protocol.ts';
import { discovery } from './discovery/protocol.ts';
import { standbyLock } from './standby-lock/protocol.ts';
import { viewBarrier } from './view-barrier/protocol.ts';

export const protocols: readonly Workload[] = [assignment, deployFailover, viewBarrier, discovery, standbyLock];
