import { cas } from './cas.ts';
import { contract } from './contract/workload.ts';
import { election } from './election/workload.ts';
import { ownership } from './ownership.ts';
import { watch } from './watch.ts';
import type { Workload } from './workload.ts';

/** What runs when no workload is named. */
export const suite: readonly Workload[] = [contract, cas, ownership, watch, election];
