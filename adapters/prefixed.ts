import type { Store } from './contract.ts';
import { type AnyCall, methodRules, wrapMethods } from './methods.ts';

/** The same store, with all its keys under `prefix`, or an elector's under `electorPrefix`. */
export function prefixed(store: Store, prefix: string, electorPrefix = prefix): Store {
  // A key outside the prefix is the store's mistake, and must reach the history as it came.
  const bare = (key: string): string => (key.startsWith(prefix) ? key.slice(prefix.length) : key);
  const bareKeys = (found: unknown) =>
    new Map([...(found as Map<string, string>)].map(([key, text]) => [bare(key), text]));

  return wrapMethods(store, (call, method) => {
    const start = methodRules[method].ofElector ? electorPrefix : prefix;
    const under: AnyCall = (key, ...rest) => call(start + (key as string), ...rest);
    if (method === 'getWithPrefix') return async (key) => bareKeys(await under(key));
    if (method !== 'watch') return under;
    return (key, listener) =>
      under(key, (changed: string, value: unknown) => (listener as AnyCall)(bare(changed), value));
  });
}
