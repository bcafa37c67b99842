import { workloadNamed } from '../catalogue.ts';
import { defaults } from './defaults.ts';
import { resolveBackend } from './resolve/backend.ts';
import { hostFor } from './resolve/store.ts';
import type { RunSpec, StoreSpec } from './run-spec.ts';

/** Real servers keep their own time, so one replay that passes says little. */
const realReplays = 5;

/** The run may come from another machine, where its servers had another host. */
async function hostHere({ store, settings, chosen }: RunSpec): Promise<StoreSpec['host']> {
  if (store.host === 'simulation' || store.host === 'external') return store.host;
  const { backend } = await resolveBackend(store.backendFlag, settings, store.file);
  const options = backend.options.parse(store.options);
  return hostFor(backend, options, store.nodes, chosen.includes('host') ? store.host : undefined);
}

/** A saved run's spec, for making that run again. */
export async function replaySpec(saved: RunSpec, { runs, out }: { runs?: number; out: string }): Promise<RunSpec> {
  const host = await hostHere(saved);
  return {
    ...saved,
    store: { ...saved.store, host },
    workloads: saved.workloads.map((one) => ({ ...one, options: workloadNamed(one.name).options.parse(one.options) })),
    seeds: { ...saved.seeds, count: runs ?? (host === 'simulation' ? 1 : realReplays) },
    // A replay asks whether the violation comes back, whatever was accepted or required.
    expect: undefined,
    expectations: [],
    require: [],
    shrink: false,
    out,
    chosen: [...saved.chosen.filter((flag) => flag !== 'out'), ...(out === defaults.out ? [] : ['out' as const])],
  };
}
