import type { Store } from './contract.ts';

/** The same store, with all its keys under `prefix`. It has exactly the methods that `store` has. */
export function prefixed(store: Store, prefix: string): Store {
  // A key outside the prefix is the store's mistake, and must reach the history as it came.
  const bare = (key: string): string => (key.startsWith(prefix) ? key.slice(prefix.length) : key);

  function under<Rest extends unknown[], Result>(method: ((key: string, ...rest: Rest) => Result) | undefined) {
    return method && ((key: string, ...rest: Rest): Result => method.call(store, prefix + key, ...rest));
  }
  /* oxlint-disable typescript/unbound-method -- `under` calls each method on the store */
  const getWithPrefix = under(store.getWithPrefix);
  const watch = under(store.watch);
  return {
    get: under(store.get),
    put: under(store.put),
    putIfAbsent: under(store.putIfAbsent),
    tryAcquire: under(store.tryAcquire),
    delete: under(store.delete),
    acquire: under(store.acquire),
    heartbeat: under(store.heartbeat),
    release: under(store.release),
    campaign: under(store.campaign),
    leads: under(store.leads),
    resign: under(store.resign),
    getWithPrefix:
      getWithPrefix &&
      (async (start) => new Map([...(await getWithPrefix(start))].map(([key, value]) => [bare(key), value]))),
    watch: watch && ((start, listener) => watch(start, (key, value) => listener(bare(key), value))),
  };
}
