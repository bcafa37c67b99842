import type { Resource } from '../resource.ts';
import type { WorkloadContext } from '../workload.ts';
import type { Options } from './options.ts';

/** What all the elections of a run share. */
export interface Setting {
  context: WorkloadContext;
  options: Options;
  resource: Resource;
  /** How long the store takes to pass on a dead leader's key, as far as is known yet. */
  leaseMs: number;
}
