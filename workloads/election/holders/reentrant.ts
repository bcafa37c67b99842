import type { Elector } from '../../../adapters/contract.ts';

/** The same elector, which counts the re-entries of a leader. A writer that downgrades keeps readers out until it leaves. */
export function reentrant(elector: Required<Elector>): Elector {
  const reentries = new Map<string, number>();
  return {
    leads: elector.leads,
    async campaign(key, owner, ttlMs, signal, hold) {
      reentries.set(key, hold?.reentry ? reentries.get(key)! + 1 : 0);
      if (hold?.reentry) return (await elector.leads(key, owner)) ? {} : null;
      return elector.campaign(key, owner, ttlMs, signal, hold);
    },
    async resign(key, owner) {
      const left = reentries.get(key) ?? 0;
      if (left > 0) return void reentries.set(key, left - 1);
      reentries.delete(key);
      await elector.resign(key, owner);
    },
  };
}
