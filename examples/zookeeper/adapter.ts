// fencepost run --backend zookeeper --adapter examples/zookeeper/adapter.ts
// For a server of your own, give --endpoint 127.0.0.1:2181 too. With --scenario brief-partitions.yaml,
// --set catch-up=off shows why reads must catch up.
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { AdapterFactory, MetaStore } from 'fencepost';
import zookeeper, { type Client, type Exception } from 'node-zookeeper-client';

const root = '/fencepost';
const timeoutMs = 2000;
const { NO_NODE, NODE_EXISTS, BAD_VERSION } = zookeeper.Exception;

const hasCode = (error: unknown, ...codes: number[]): boolean => codes.includes((error as Exception).code);
const pathOf = (key: string): string => `${root}/k${encodeURIComponent(key)}`;

function metaStore(client: Client, options: Record<string, string>): MetaStore {
  /** A server answers reads from its own copy. A transaction goes through the leader, and brings that copy up to date. */
  async function catchUp(): Promise<unknown> {
    if (options['catch-up'] === 'off') return undefined;
    const transaction = client.transaction().check(root);
    return promisify(transaction.commit.bind(transaction))();
  }

  function read(key: string): Promise<{ value: string | null; version?: number }> {
    return new Promise((resolve, reject) =>
      client.getData(pathOf(key), (error, data, stat) => {
        if (!error) resolve({ value: JSON.parse(String(data)) as string | null, version: stat.version });
        else if (hasCode(error, NO_NODE)) resolve({ value: null });
        else reject(error);
      }),
    );
  }

  /**
   * Writes `next` if the key's value is `wanted`, and answers whether it was. A deleted key keeps its node, with `null`
   * in it: a new node would count its versions from 0 again, and a CAS that read the old one could match it.
   */
  async function writeIf(key: string, wanted: (value: string | null) => boolean, next: string | null) {
    const data = Buffer.from(JSON.stringify(next));
    await catchUp();
    for (;;) {
      const { value, version } = await read(key);
      if (!wanted(value)) return false;
      const error = await new Promise((done) =>
        version === undefined
          ? client.create(pathOf(key), data, done)
          : client.setData(pathOf(key), data, version, done),
      );
      if (!error) return true;
      // Only these say that nothing was written. After a lost connection, a second try could write twice.
      if (!hasCode(error, NODE_EXISTS, BAD_VERSION)) throw error;
    }
  }

  return {
    get: (key) => catchUp().then(async () => (await read(key)).value),
    async put(key, value) {
      await writeIf(key, () => true, value);
    },
    putIfAbsent: (key, value) => writeIf(key, (found) => found === null, value),
    tryAcquire: (key, expected, next) => writeIf(key, (found) => found === expected, next),
    delete: (key) => writeIf(key, (found) => found !== null, null),
    async getWithPrefix(prefix) {
      await catchUp();
      const children = await promisify<string, string[]>(client.getChildren.bind(client))(root);
      const found = new Map<string, string>();
      for (const key of children.map((child) => decodeURIComponent(child.slice(1)))) {
        const value = key.startsWith(prefix) ? (await read(key)).value : null;
        if (value !== null) found.set(key, value);
      }
      return found;
    },
  };
}

const adapter: AdapterFactory = async ({ endpoints, options }) => {
  function connect(): Client {
    const opened = zookeeper.createClient(options.servers ?? endpoints[0] ?? '127.0.0.1:2181', { spinDelay: 100 });
    if (options.password) opened.addAuthInfo('digest', Buffer.from(`${options.user ?? ''}:${options.password}`));
    // The client reconnects by itself, but never replaces a session that has expired.
    opened.once('expired', () => (client = connect())).connect();
    return opened;
  }
  let client = connect();
  await promisify<string, string>(client.mkdirp.bind(client))(root);

  /** The client queues calls for as long as its server is down. One that times out may still take effect later. */
  function call<Result>(operation: (store: MetaStore) => Promise<Result>): Promise<Result> {
    const timeout = sleep(timeoutMs, undefined, { ref: false }).then(() =>
      Promise.reject(new Error('no reply in time')),
    );
    return Promise.race([operation(metaStore(client, options)), timeout]);
  }

  return {
    get: (key) => call((store) => store.get(key)),
    put: (key, value) => call((store) => store.put(key, value)),
    putIfAbsent: (key, value) => call((store) => store.putIfAbsent(key, value)),
    tryAcquire: (key, expected, next) => call((store) => store.tryAcquire(key, expected, next)),
    delete: (key) => call((store) => store.delete(key)),
    getWithPrefix: (prefix) => call((store) => store.getWithPrefix(prefix)),
    close: () => client.close(),
  };
};

export default adapter;
