/** Retries once at once, as a client library does when its connection drops. */
const retried = (call) => call().catch(call);

/**
 * Mistakes that adapters are known to make. Each `commit` wraps one client's sound store; `shared` is one map for all
 * the clients of a run. `fault` is what it takes to show the mistake, and `breaks` the guarantee that must be named.
 */
export const mistakes = {
  'a CAS done as read then write': {
    workload: 'cas',
    breaks: 'linearizable',
    commit: (store) => ({ tryAcquire: (key, expected, next) => readThenWrite(store, key, expected, next) }),
  },
  'a CAS retried after a lost reply': {
    workload: 'cas',
    fault: 'lost-reply',
    breaks: 'linearizable',
    commit: (store) => ({ tryAcquire: (...args) => retried(() => store.tryAcquire(...args)) }),
  },
  'an error returned as false': {
    workload: 'cas',
    fault: 'lost-reply',
    breaks: 'linearizable',
    commit: (store) => ({ tryAcquire: (...args) => store.tryAcquire(...args).catch(() => false) }),
  },
  'an error returned as null': {
    workload: 'cas',
    fault: 'lost-reply',
    breaks: 'linearizable',
    commit: (store) => ({ get: (key) => store.get(key).catch(() => null) }),
  },
  'cached reads': {
    workload: 'cas',
    breaks: 'linearizable',
    commit(store) {
      // Each answer serves just one more read.
      const cache = new Map();
      return {
        async get(key) {
          const value = cache.has(key) ? cache.get(key) : await store.get(key);
          if (!cache.delete(key)) cache.set(key, value);
          return value;
        },
      };
    },
  },
  'a putIfAbsent that is not atomic': {
    workload: 'contract',
    breaks: 'one-creator',
    commit: (store) => ({ putIfAbsent: (key, value) => readThenWrite(store, key, null, value) }),
  },
  'colliding keys': {
    workload: 'contract',
    breaks: 'distinct-keys',
    commit: (store) => ({
      ...Object.fromEntries(
        ['get', 'put', 'putIfAbsent', 'tryAcquire', 'delete'].map((method) => [
          method,
          (key, ...rest) => store[method](key.replace(/[/#]/g, '.'), ...rest),
        ]),
      ),
      getWithPrefix: undefined,
    }),
  },
  'a release that does not check the owner': {
    workload: 'ownership',
    breaks: 'exclusive-grants',
    commit: (store, shared) => ({
      ...notingOwners(store, shared),
      release: (key) => store.release(key, shared.get(key)),
    }),
  },
  'a heartbeat that takes a lost lease back from its new owner': {
    workload: 'ownership',
    breaks: 'exclusive-grants',
    commit: (store, shared) => ({
      ...notingOwners(store, shared),
      async heartbeat(key, owner, ttlMs) {
        if (await store.heartbeat(key, owner, ttlMs)) return true;
        await store.release(key, shared.get(key));
        return (await store.acquire(key, owner, ttlMs)) !== null;
      },
    }),
  },
  'a heartbeat that revives a lost lease if the key is free': {
    workload: 'ownership',
    breaks: 'exclusive-grants',
    commit: (store) => ({
      heartbeat: async (...args) => (await store.heartbeat(...args)) || (await store.acquire(...args)) !== null,
    }),
  },
};

function notingOwners(store, owners) {
  return {
    async acquire(key, owner, ttlMs) {
      const grant = await store.acquire(key, owner, ttlMs);
      if (grant) owners.set(key, owner);
      return grant;
    },
  };
}

async function readThenWrite(store, key, expected, next) {
  if ((await store.get(key)) !== expected) return false;
  await store.put(key, next);
  return true;
}
