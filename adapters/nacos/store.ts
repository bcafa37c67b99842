import { setMaxListeners } from 'node:events';
import type { Connection } from '../backend.ts';
import type { MetaStore, Store } from '../contract.ts';
import type { NacosOptions } from './backend.ts';
import { configApi, md5 } from './config-api.ts';
import { toDataId, toKey } from './data-id.ts';
import { session } from './session.ts';
import { httpFollower, watchPrefix } from './watch.ts';

/**
 * Nacos's configs as a `MetaStore`. Each write is one request and its answer is Nacos's own: a check before or after
 * would hide what Nacos does, and add a race that Nacos does not have.
 */
export async function nacosStore(connection: Connection, options: NacosOptions): Promise<MetaStore & Store> {
  const node = session(connection, connection.endpoints[0]);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const api = () => configApi(node, options.namespace);
  const sdk =
    options.client === 'sdk'
      ? (await import('./sdk.ts')).sdk(node, options.namespace, connection.timeoutMs, closing.signal)
      : undefined;

  // Nacos cannot expect an absent key. It inserts one whatever the MD5, and no stored content has that of ''.
  const tryAcquire: MetaStore['tryAcquire'] = async (key, expected, next) =>
    (await api()).publish(toDataId(key), next, md5(expected ?? ''));

  return {
    async get(key) {
      if (sdk) return sdk.read(toDataId(key));
      return (await api())[options.reads === 'cached' ? 'readCached' : 'read'](toDataId(key));
    },
    async put(key, value) {
      await (sdk ?? (await api())).publish(toDataId(key), value);
    },
    putIfAbsent: (key, value) => tryAcquire(key, null, value),
    tryAcquire,
    delete: async (key) => (sdk ?? (await api())).remove(toDataId(key)),
    async getWithPrefix(prefix) {
      const configs = await api();
      const found = new Map<string, string>();
      for (const { dataId, content } of await configs.list(toDataId(prefix))) {
        const value = content ?? (await configs.read(dataId));
        if (value !== null) found.set(toKey(dataId), value);
      }
      return found;
    },
    async watch(prefix, listener) {
      const configs = await api();
      const watching = new AbortController();
      setMaxListeners(0, watching.signal);
      const stop = (): void => watching.abort();
      closing.signal.throwIfAborted();
      closing.signal.addEventListener('abort', stop);
      const follower = sdk?.follower ?? httpFollower(configs);
      const report = (dataId: string, content: string | null): void => listener(toKey(dataId), content);
      await watchPrefix(configs, toDataId(prefix), follower, report, watching.signal).catch((error: unknown) => {
        stop();
        throw error;
      });
      return stop;
    },
    close() {
      closing.abort();
      node.close();
    },
  };
}
