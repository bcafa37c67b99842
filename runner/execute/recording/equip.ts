import { leasesOnCas } from '../../../adapters/cas-leases.ts';
import type { Store } from '../../../adapters/contract.ts';
import { prefixed } from '../../../adapters/prefixed.ts';
import type { RunSetup } from '../../../results/store/run-record.ts';

/** The store that a workload gets: under the run's prefix, and with leases on its CAS if it has none of its own. */
export function equip(adapter: Store, prefix: string, now: () => number): { store: Store; leases: RunSetup['leases'] } {
  const store = prefixed(adapter, prefix);
  const { get, tryAcquire } = store;
  if (store.acquire || !get || !tryAcquire) return { store, leases: 'adapter' };
  return { store: { ...store, ...leasesOnCas({ get, tryAcquire }, now) }, leases: 'built-on-cas' };
}
