import type { Hold, Store } from '../adapters/contract.ts';

/**
 * The same store, but a grant is a malfunction if no campaign has ever read the mode that it was given. Such an adapter
 * takes the same lock for readers and writers, so a verdict would not be about the library's read-write lock.
 */
export function withModeCheck(store: Store, malfunction: (what: string) => void): Store {
  const { campaign } = store;
  if (!campaign) return store;
  let read = false;
  const watching: ProxyHandler<Hold> = {
    get(hold, field) {
      read ||= field === 'mode';
      return Reflect.get(hold, field);
    },
  };
  return {
    ...store,
    async campaign(key, owner, ttlMs, signal, ...rest) {
      if (!rest[0]?.mode) return campaign(key, owner, ttlMs, signal, ...rest);
      const grant = await campaign(key, owner, ttlMs, signal, new Proxy(rest[0], watching));
      if (grant && !read)
        malfunction('won a campaign without reading its fifth argument, { mode }, which modes=read-write needs');
      return grant;
    },
  };
}
