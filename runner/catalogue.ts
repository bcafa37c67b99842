import type { Judge } from '../checker/judgement.ts';
import { builtInJudges } from '../checker/judges.ts';
import { protocols } from '../protocols/protocols.ts';
import type { Workload } from '../workloads/workload.ts';
import { suite } from '../workloads/workloads.ts';
import { named } from './spec/names.ts';

/** Everything that `--workload` can name. */
export const workloads: readonly Workload[] = [...suite, ...protocols];

export const workloadNamed = (name: string): Workload => named('workload', workloads, name);

/** Everything that `--model` can name. The default comes first. */
export const judges: readonly Judge[] = [...builtInJudges, ...protocols.map(({ judge }) => judge)];
