import { cas } from './cas.ts';
import { ownership } from './ownership.ts';
import type { Workload } from './workload.ts';

/** What runs when no workload is named. */
export const suite: readonly Workload[] = [cas, ownership];

export const workloads: readonly Workload[] = [...suite];
