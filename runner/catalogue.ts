import type { Judge } from '../checker/judgement.ts';
import { builtInJudges } from '../checker/judges.ts';
import { protocols } from '../protocols/protocols.ts';
import type { Workload } from '../workloads/workload.ts';
import { builtInWorkloads } from '../workloads/workloads.ts';

/** Everything that `--workload` can name. */
export const workloads: readonly Workload[] = [...builtInWorkloads, ...protocols];

/** Everything that `--model` can name. The default comes first. */
export const judges: readonly Judge[] = [...builtInJudges, ...protocols.map(({ judge }) => judge)];
