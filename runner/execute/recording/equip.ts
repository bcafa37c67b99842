import { withLeases } from '../../../adapters/cas-leases.ts';
import type { Store } from '../../../adapters/contract.ts';
import { prefixed } from '../../../adapters/prefixed.ts';

export const equip = (store: Store, prefix: string, now: () => number) => ({
  store: withLeases(prefixed(store, prefix), now),
});
